"""What each feature declares in its `registration.py`. The app imports every such module as it starts."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from ..models import Run

Work = Callable[["Run"], None]
Step = Callable[[], None]
# How the audit log shows an entry's subject: as a question's key, as it was stored, or by looking up the
# entrant, host or invitation that it names.
Subject = Literal["question", "text", "named"]


@dataclass(frozen=True)
class Action:
    words: str
    subject: Subject = "named"


ACTIONS: dict[str, Action] = {}
WORK: dict[str, Work] = {}
SWEEP: list[Step] = []
SWEEP_LAST: list[Step] = []


def register_work(work: Mapping[str, Work]) -> None:
    """By `Run.Kind`. Each does its work outside any transaction, and stores it inside `finishing`."""
    _add(WORK, work)


def register_sweep(steps: Iterable[Step], *, last: bool = False) -> None:
    """A feature's steps run in the order given. `last` is for those that report what other steps changed."""
    (SWEEP_LAST if last else SWEEP).extend(steps)


def register_actions(words: Mapping[str, str], *, subject: Subject = "named") -> None:
    """Each `action` that the feature writes to the audit log, with the words that hosts read."""
    _add(ACTIONS, {name: Action(text, subject) for name, text in words.items()})


def _add(known: dict[str, Any], new: Mapping[str, Any]) -> None:
    if twice := known.keys() & new.keys():
        raise ValueError(f"Two features register {', '.join(sorted(twice))}.")
    known.update(new)
