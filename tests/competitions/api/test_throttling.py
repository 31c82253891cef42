import socket
from datetime import UTC, datetime, timedelta

import pytest

from competitions.api import throttling
from competitions.core.outages import Outage

from .calls import T, refusal

MINUTE = datetime(2030, 1, 1, 12, 0, tzinfo=UTC)


@pytest.fixture(autouse=True)
def three_a_minute(settings, set_clock, monkeypatch):
    settings.BRIERPATCH = settings.BRIERPATCH | {"API_RATE": "3/min"}
    set_clock(MINUTE + timedelta(seconds=45))
    monkeypatch.setattr(throttling, "outage", Outage())


def statuses(caller, count, **options):
    return [caller.send("GET", T, **options).status_code for _ in range(count)]


def test_each_account_has_its_own_allowance_and_is_told_when_to_return(host, ada, set_clock):
    assert statuses(ada, 3) == statuses(host, 3) == [200] * 3
    response = ada.send("GET", T)
    assert (refusal(response), response["Retry-After"]) == ((429, "throttled"), "15")
    set_clock(MINUTE + timedelta(seconds=60))
    assert statuses(ada, 4) == [200, 200, 200, 429]


def test_visitors_are_counted_by_an_address_that_they_cannot_choose(cup, visitor):
    assert statuses(visitor, 3) == [200] * 3
    assert statuses(visitor, 1, headers={"X-Forwarded-For": "192.0.2.1"}) == [429]
    assert statuses(visitor, 1, REMOTE_ADDR="192.0.2.2") == [200]


@pytest.mark.parametrize("frozen", [False, True])
def test_forecasting_goes_on_while_the_cache_is_down(ada, settings, caplog, frozen):
    with socket.socket() as redis:
        redis.bind(("127.0.0.1", 0))
        if frozen:
            redis.listen()
        settings.CACHES = {
            "default": {
                "BACKEND": "django.core.cache.backends.redis.RedisCache",
                "LOCATION": f"redis://127.0.0.1:{redis.getsockname()[1]}",
                "OPTIONS": {"socket_timeout": 0.1},
            }
        }
        for _ in range(5):
            ada.ok("POST", T + "forecasts/", {"question": "rain", "probability": 0.5})
    assert 1 <= caplog.text.count("rate limits are off") < 5
