from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from competitions.jobs.worker import sweep
from competitions.models import Run
from tests.factories import work


@pytest.fixture
def wait():
    """Stops the clock at the start of a minute. Calling it moves the clock, and does the work that is due."""
    with time_machine.travel(datetime(2030, 1, 1, tzinfo=UTC), tick=False) as clock:

        def wait(seconds=60, *, working=True):
            clock.shift(timedelta(seconds=seconds))
            if working:
                sweep()
                work(*Run.Kind.values)

        yield wait
