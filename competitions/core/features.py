"""What each feature declares in its `registration.py`. The app imports every such module as it starts."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from django.db.models import Model

    from ..models import Entrant, Run, User

Work = Callable[["Run"], None]
Step = Callable[[], None]
# How the audit log shows an entry's subject: as a question's key, as it was stored, or by looking up the
# entrant, host or invitation that it names.
Subject = Literal["question", "text", "named"]


@dataclass(frozen=True)
class Action:
    words: str
    subject: Subject = "named"


class PersonalData:
    """A feature's part of “your data” and of erasure. Override what applies.

    Erasure runs in one transaction. The person's name and address are erased after these calls.
    """

    # Its models that refer to a person or to an entry. A test fails on any such model that no feature lists.
    models: Collection[type["Model"]]

    def of_account(self, user: "User") -> dict[str, Any]:
        """Keys for the top level of the download."""
        return {}

    def of_entry(self, entrant: "Entrant") -> dict[str, Any]:
        """Keys for one of the download's entries."""
        return {}

    def erase_account(self, user: "User") -> None:
        """The user's row may stay, so no cascade can be relied on."""

    def erase_entry(self, entrant: "Entrant") -> None:
        """The entry is about to be anonymised. Not called for a team that has other members."""

    def join_team(self, entrant: "Entrant", team: "Entrant") -> None:
        """The entry has joined `team`, and is about to be deleted or emptied. Move what should stay."""

    def leave_team(self, team: "Entrant", entrant: "Entrant") -> None:
        """A member has left `team`, and has this new entry. Move what they wrote."""


PERSONAL_DATA: list[PersonalData] = []
ACTIONS: dict[str, Action] = {}
WORK: dict[str, Work] = {}
SWEEP_FIRST: list[Step] = []
SWEEP: list[Step] = []
SWEEP_LAST: list[Step] = []
CHORES: list[Step] = []


def register_work(work: Mapping[str, Work]) -> None:
    """Name the function for each `Run.Kind`.

    It works outside any transaction, and stores inside `finishing`.
    """
    _add(WORK, work)


def register_sweep(steps: Iterable[Step], *, first: bool = False, last: bool = False) -> None:
    """A feature's steps run in the order given.

    `first` is for those that other steps rely on, and `last` for those that report what others changed.
    """
    (SWEEP_FIRST if first else SWEEP_LAST if last else SWEEP).extend(steps)


def register_chores(steps: Iterable[Step]) -> None:
    """Steps of the sweep that nobody waits for, such as deleting what has expired. They run once a minute."""
    CHORES.extend(steps)


def register_actions(words: Mapping[str, str], *, subject: Subject = "named") -> None:
    """Each `action` that the feature writes to the audit log, with the words that hosts read."""
    _add(ACTIONS, {name: Action(text, subject) for name, text in words.items()})


def register_personal_data(part: PersonalData) -> None:
    PERSONAL_DATA.append(part)


def _add(known: dict[str, Any], new: Mapping[str, Any]) -> None:
    if twice := known.keys() & new.keys():
        raise ValueError(f"Two features register {', '.join(sorted(twice))}.")
    known.update(new)
