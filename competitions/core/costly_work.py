"""Costly work in a request is admitted one piece at a time, so that it cannot use up the threads."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

from .errors import Busy

PLACES = 2  # one that works, and one that waits for it
PATIENCE_SECONDS = 10


class Gate:
    def __init__(self) -> None:
        self._places, self._working = threading.Semaphore(PLACES), threading.Lock()

    @contextmanager
    def admit(self, *, insisting: bool = False) -> Iterator[None]:
        """Wait for the gate, or raise `Busy` if it is crowded.

        Work with a deadline is `insisting`, and waits however long it takes.
        """
        with ExitStack() as held:
            if not insisting:
                if not self._places.acquire(blocking=False):
                    raise Busy
                held.callback(self._places.release)
            if not self._working.acquire(timeout=-1 if insisting else PATIENCE_SECONDS):
                raise Busy
            held.callback(self._working.release)
            yield

    def admit_if(self, costly: bool) -> AbstractContextManager[None]:
        return self.admit() if costly else nullcontext()


# Two gates, so that an entrant's file never waits for a visitor's download.
COMPUTING, READING_FILES = Gate(), Gate()
