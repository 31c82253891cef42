import pytest

from tests.factories import make_user


@pytest.fixture
def host(db):
    return make_user("Host", may_host=True)
