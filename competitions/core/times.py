"""The smallest step of a stored time, and the time zones on offer."""

import zoneinfo
from datetime import timedelta
from functools import cache

TICK = timedelta(microseconds=1)


@cache
def time_zones() -> list[str]:
    return sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})
