import pytest
import redis

from competitions.core.outages import Outage
from config import cache
from tests.servers import Redis, wait_for


@pytest.fixture
def redis_server(monkeypatch):
    monkeypatch.setattr(cache, "outage", Outage())
    with Redis() as redis_server:
        yield redis_server


@pytest.fixture
def forgiving(redis_server):
    forgiving = cache.ForgivingRedisCache(redis_server.url, {"OPTIONS": {"socket_timeout": 0.5}})
    forgiving.local.clear()
    return forgiving


def test_counts_are_kept_in_redis(redis_server, forgiving):
    assert forgiving.add("count", 1)
    assert forgiving.incr("count") == 2
    with redis.Redis.from_url(redis_server.url) as client:
        assert client.get(":1:count") == b"2"


def test_counting_neither_starts_a_count_nor_lengthens_its_life(redis_server, forgiving):
    with pytest.raises(ValueError, match="not found"):
        forgiving.incr("count")
    assert forgiving.add("count", 1, timeout=600)
    assert [forgiving.incr("count", 4), forgiving.incr("count", -5)] == [5, 0]
    with redis.Redis.from_url(redis_server.url) as client:
        assert 0 < client.ttl(":1:count") <= 600


@pytest.mark.parametrize("fault", ["down", "frozen"])
def test_without_redis_it_waits_once_and_counts_alone(redis_server, forgiving, fault, caplog):
    with getattr(redis_server, fault)():
        assert forgiving.get("count") is None
        assert forgiving.add("count", 1)
        assert forgiving.incr("count") == 2
    assert len(caplog.records) == 1


def test_it_goes_back_to_redis_and_finds_no_stranded_lock(redis_server, forgiving):
    forgiving.set("shared", 1)
    assert forgiving.add("sign-in:lock", True, timeout=600)
    with redis_server.frozen():
        forgiving.delete("other")
    forgiving.delete("sign-in:lock")
    wait_for(lambda: forgiving.get("shared"))
    assert forgiving.add("sign-in:lock", True, timeout=600)
