import pytest

from tests.factories import make_user


@pytest.fixture
def ada(db):
    return make_user("Ada")
