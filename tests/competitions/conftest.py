import pytest
from django.core.cache import cache
from django.db import connection
from django.utils import timezone

from competitions.views.live import scene
from tests.receiver import receiver  # noqa: F401
from tests.smtp import smtp  # noqa: F401


@pytest.fixture(autouse=True)
def forget_rate_limits():
    cache.clear()


@pytest.fixture(autouse=True)
def keep_no_live_scene(monkeypatch):
    """A test moves faster than any presenter."""
    monkeypatch.setattr(scene, "FRESH_SECONDS", 0)


@pytest.fixture
def set_clock(monkeypatch):
    """Stop the server's clock at a given moment."""
    return lambda moment: monkeypatch.setattr(timezone, "now", lambda: moment)


@pytest.fixture
def postgresql(transactional_db):
    if connection.vendor != "postgresql":
        pytest.skip("This race needs PostgreSQL: set DATABASE_URL")


@pytest.fixture
def new_page(monkeypatch):
    """A browser for `live_server`."""
    from tests.browser import chromium

    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright keeps an event loop in this thread
    with chromium() as new_page:
        yield new_page
        connection.close()  # the event loop has one of its own, which would outlive the test database
