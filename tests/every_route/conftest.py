import pytest

from tests.competitions.conftest import (  # noqa: F401
    forget_rate_limits,
    keep_no_live_scene,
    new_page,
    receiver,
    set_clock,
    smtp,
)


@pytest.fixture(autouse=True)
def walk_without_being_throttled(settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"API_RATE": "100000/min"}
