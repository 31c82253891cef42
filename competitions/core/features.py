"""What each feature declares in its `registration.py`. The app imports every such module as it starts."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ..models import Run

Work = Callable[[Run], None]
Step = Callable[[], None]

WORK: dict[str, Work] = {}
SWEEP: list[Step] = []
SWEEP_LAST: list[Step] = []


def register_work(work: Mapping[str, Work]) -> None:
    """By `Run.Kind`. Each does its work outside any transaction, and stores it inside `finishing`."""
    _add(WORK, work)


def register_sweep(steps: Iterable[Step], *, last: bool = False) -> None:
    """A feature's steps run in the order given. `last` is for those that report what other steps changed."""
    (SWEEP_LAST if last else SWEEP).extend(steps)


def _add(known: dict[str, Any], new: Mapping[str, Any]) -> None:
    if twice := known.keys() & new.keys():
        raise ValueError(f"Two features register {', '.join(sorted(twice))}.")
    known.update(new)
