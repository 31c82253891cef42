import pytest

from tests.competitions.conftest import forget_rate_limits, new_page, receiver, set_clock, smtp  # noqa: F401


@pytest.fixture(autouse=True)
def walk_without_being_throttled(settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"API_RATE": "100000/min"}
