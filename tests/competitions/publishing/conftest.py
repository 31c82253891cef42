import pytest


@pytest.fixture(autouse=True)
def database(db):
    pass
