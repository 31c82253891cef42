"""It needs only pytest, as the tests of `scoring` do."""

import gc

import pytest

# With torch and Django loaded, each full collection is slow: the usual threshold costs a fifth of the run.
gc.set_threshold(100_000, 20, 100)

DATABASE_FIXTURES = {"db", "transactional_db", "live_server", "django_db_setup"}
SERVER_FIXTURES = {"live_server", "new_page", "provider", "receiver", "redis_server", "relay", "smtp", "web"}
WHOLE_SITES = (
    "tests/system/",
    "tests/upgrades/",
    "tests/packaging/",
)  # their processes have their own databases


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        whole_site = item.nodeid.startswith(WHOLE_SITES)
        asks = item.get_closest_marker("django_db") or DATABASE_FIXTURES.intersection(item.fixturenames)
        if not asks and not whole_site:
            item.add_marker(pytest.mark.no_database)  # pytest-django refuses any query from such a test
        if whole_site or SERVER_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.heavy)
