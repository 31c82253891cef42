import time

REMEMBERED_SECONDS = 3


class Outage:
    """Remembers briefly that a server did not answer, so that each caller need not wait to find out."""

    def __init__(self) -> None:
        self._until = float("-inf")

    def begin(self) -> None:
        self._until = time.monotonic() + REMEMBERED_SECONDS

    @property
    def ongoing(self) -> bool:
        return time.monotonic() < self._until
