import logging
from collections.abc import Callable
from typing import Any

from django.core.cache.backends.base import DEFAULT_TIMEOUT, BaseCache
from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from redis import RedisError

from competitions.core.outages import Outage

logger = logging.getLogger(__name__)
outage = Outage()


def _forgiving(name: str) -> Callable[..., Any]:
    def method(self: "ForgivingRedisCache", *arguments: Any, **options: Any) -> Any:
        if not outage.ongoing:
            try:
                return getattr(self.shared, name)(*arguments, **options)
            except RedisError as error:
                outage.begin()
                logger.warning("Redis did not answer, so this process counts rate limits alone: %s", error)
        return getattr(self.local, name)(*arguments, **options)

    return method


class ForgivingRedisCache(BaseCache):
    """Redis while it answers, and this process's memory while it does not."""

    def __init__(self, server: str, params: dict[str, Any]) -> None:
        super().__init__(params)
        self.shared = RedisCache(server, params)
        self.local = LocMemCache("while Redis is away", {"OPTIONS": {"MAX_ENTRIES": 50_000}})

    get = _forgiving("get")
    set = _forgiving("set")
    touch = _forgiving("touch")
    incr = _forgiving("incr")
    delete = _forgiving("delete")
    clear = _forgiving("clear")
    _add = _forgiving("add")

    def add(self, key: str, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> bool:
        # An outage can strand an allauth lock in Redis, and allauth refuses sign-in after waiting a second.
        return self._add(key, value, 1 if key.endswith(":lock") else timeout, version)
