import os

import pytest

from tests.browser import chromium
from tests.servers import fresh_database

from .site import Site


@pytest.fixture
def database():
    """Environment for an empty database of the kind that this test run uses."""
    if server := os.environ.get("DATABASE_URL"):
        with fresh_database(server) as url:
            yield {"DATABASE_URL": url}
    else:
        yield {}


@pytest.fixture
def site(tmp_path, database):
    with Site(tmp_path / "home", **database) as site:
        yield site


@pytest.fixture
def new_page():
    with chromium() as new_page:
        yield new_page
