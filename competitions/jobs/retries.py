"""The one retry schedule, for runs, letters and webhooks' messages."""

from datetime import timedelta

from ..core.conf import setting

SHORT_WAIT = timedelta(minutes=5)  # the longest, where someone is waiting for a server to come back


def retry_wait(tries: int, *, at_most: timedelta | None = None) -> timedelta:
    """How long to wait after this many failed tries. Each wait is four times the last."""
    wait = timedelta(seconds=setting("RETRY_SECONDS") * 4 ** min(tries - 1, 10))  # a limit, or it overflows
    return min(wait, at_most or wait)
