"""What boards, publishing and pages may ask of a format. The formats themselves import this, and register."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from scoring import limits as bundle_limits
from scoring.analysis import Comparison, Uncertainty, compare_entrants
from scoring.finals import Finals
from scoring.grid import MISSED
from scoring.results import PublicSeal, Receipt, Terms
from scoring.sheet import Sheet

from ..core.errors import Fault
from ..models import Board, Entrant, Run, Tournament, User
from .pages import Pages

if TYPE_CHECKING:
    from ..boards.explanations import Explanation
    from ..boards.listing import ScoredBaseline
    from ..boards.reading import LoadedBoard
    from ..boards.scored import Scored
    from ..people.access import Access

Progress = Callable[[float], None]  # takes the share that is done
Points = dict[int, dict[int, str]]  # as in `results.Inputs`
GradeColumns = dict[str, Callable[[Entrant], Any]]  # for each heading, an entrant's cell

_formats: dict[str, type["Format"]] = {}


class OwnChecklist(Protocol):
    """A format's part of the checklist before sealing. Its own templates may read more from it."""

    @property
    def obstacles(self) -> list[Fault]: ...


class WindingUp(Protocol):
    """How “Finish” clears the obstacles on a format's own checklist."""

    def obstacles(self) -> Iterable[Fault]:
        """Those that only a host can clear."""

    def notes(self) -> Iterable[Fault]:
        """What `carry_out` would do, for a host to confirm."""

    def carry_out(self, host: User) -> None:
        """Call it inside a host action."""


class Format(ABC):
    """One tournament, as its format sees it. Subclassing registers a format under its `name`."""

    name: ClassVar[str]  # as in `Tournament.format`
    pages: ClassVar[type[Pages]]
    defaults: ClassVar[dict[str, Any]]  # of the settings that every format has; it must name a mechanism
    own_defaults: ClassVar[dict[str, Any]]  # of the settings that only this format has
    own_scoring_rules: ClassVar[frozenset[str]] = frozenset()  # those of them that lock
    ends_at_deadline: ClassVar[bool]  # then nobody can join, and the private board is scored in one go
    answers_before_joining: ClassVar[bool]  # a visitor may fill in answers, and join by saving them
    hosts_can_answer: ClassVar[bool]  # through the entrants' doors, for a score but no rank
    keeps_rank_history: ClassVar[bool]  # its old public boards are few enough to keep
    scores_every_entry: ClassVar[bool]  # otherwise a person and their bots have one scored entry in all
    longest_entry: ClassVar[int] = bundle_limits.ROWS  # the most that `bundle_rows` may be

    def __init__(self, tournament: Tournament) -> None:
        self.tournament = tournament

    def __init_subclass__(cls) -> None:
        if missing := [name for name in Format.__annotations__ if not hasattr(cls, name)]:
            raise TypeError(f"{cls.__name__} must set {', '.join(missing)}.")
        _formats[cls.name] = cls

    # Settings and rules

    @abstractmethod
    def own_settings(self) -> dict[str, Any]:
        """The current value of each setting in `own_defaults`."""

    @abstractmethod
    def save_own_settings(self, values: dict[str, Any]) -> dict[str, list[Any]]:
        """Check and store the format's own settings. Returns {name: [before, after]} for each change."""

    @abstractmethod
    def check_settings(self) -> None:
        """Refuse any setting that this format cannot run with. The tournament may not be saved yet."""

    @abstractmethod
    def follow_settings(self, before: Tournament, changed: Collection[str], host: User) -> None:
        """Bring its contents into line with the changed settings, or refuse the change."""

    @abstractmethod
    def scoring_has_begun(self) -> bool:
        """Whether anything has happened that locks the scoring rules."""

    @abstractmethod
    def rule_lines(self) -> list[tuple[str, str]]:
        """(heading, rule) pairs, to follow the rule that names the winner."""

    @abstractmethod
    def copy_contents(self, old: Tournament, *, as_drafts: bool) -> int:
        """Fill this new tournament from the one that it copies. Returns how many questions it took."""

    def copy_notes(self, old: Tournament, *, as_drafts: bool) -> list[str]:
        """What `copy_contents` could not copy as it was."""
        return []

    # Closing times

    @classmethod
    @abstractmethod
    def with_closes_to_note(cls) -> QuerySet[Tournament]:
        """The tournaments in which `note_closes` has something to do."""

    @abstractmethod
    def note_closes(self) -> None:
        """Write down each closing time that has passed. The sweep and every host action call it."""

    # Secrets. Doors ask `Access`, which asks these.

    def private_is_open(self) -> bool:
        """Whether hosts may see private scores."""
        return True

    def awaits_opening(self) -> bool:
        """Whether a host could open the private board now."""
        return False

    def open_if_awaited(self, host: User) -> None:
        """Open the private board, as a logged act, for a host who is about to see what rests on it."""
        return

    def keeps_targets_secret(self) -> bool:
        """Whether the outcomes stay with the hosts even after publication."""
        return False

    # Teams

    def takes_merges(self) -> bool:
        """Whether an entry can bring its work, or its teammates, into a team."""
        return False

    def check_merge(self, team: Entrant, other: Entrant) -> None:
        """Refuse a merge that would be unfair to other entrants."""
        raise NotImplementedError

    def merge_work(self, team: Entrant, other: Entrant) -> None:
        """Give the team the other entry's work."""
        raise NotImplementedError

    # Size

    @abstractmethod
    def work(self) -> QuerySet[Any]:
        """Everything that entrants have sent in. Each row has an `entrant`."""

    @abstractmethod
    def work_counts(self, entrants: Sequence[Entrant]) -> tuple[dict[int, int], int]:
        """How much each entrant has done, by id, and how much there is to do in all.

        The roster shows both.
        """

    @abstractmethod
    def bundle_rows(self) -> int:
        """How many numbers a result's bundle has for each entrant."""

    def most_bundle_rows(self) -> int:
        """An upper bound on `bundle_rows`, for a format that can give one without a query."""
        return self.bundle_rows()

    @abstractmethod
    def too_large_message(self, *, too_many_rows: bool) -> str:
        """Why it cannot grow: too many rows, or else too many for the entrants that it has."""

    @abstractmethod
    def size_text(self, opened_questions: int) -> str:
        """The tournament's size in words, such as "12 questions", for anyone who can see it."""

    # Boards

    @abstractmethod
    def with_current_subject(self, terms: Terms) -> Terms:
        """These terms, with the questions or the solution that can be scored now."""

    @abstractmethod
    def with_stored_subject(self, terms: Terms, board: Board) -> Terms:
        """These terms, with the questions or the solution that the board was scored on."""

    @abstractmethod
    def sheet(self, terms: Terms, entrants: NDArray[np.int64], on_progress: Progress) -> Sheet:
        """The forecasts that count under these terms, with a column for each of `entrants`."""

    @abstractmethod
    def score_boards(self, by_scope: dict[str, Terms], run: Run) -> dict[str, "Scored"]:
        """Score the board of each scope that is given: the public one, the private one, or both."""

    @abstractmethod
    def board_size(self, board: Board) -> int:
        """How many questions or rows it covers."""

    @abstractmethod
    def has_sheet(self, board: Board) -> bool:
        """Whether it was scored from a sheet, which an analysis can then resample."""

    def is_of_best_scores(self, board: Board) -> bool:
        """Whether each of its scores is the best of that entrant's several tries."""
        return False

    def tries_behind(self, board: "LoadedBoard", numbers: list[int]) -> dict[int, tuple[int, datetime]]:
        """On a board of best scores, how many tries each entrant has made, and when they made the last."""
        return {}

    def baselines(self, board: "LoadedBoard") -> list["ScoredBaseline"]:
        """The hosts' own predictions, scored as on this board's standard ranking. The best comes first."""
        return []

    def grade_columns(self, access: "Access") -> GradeColumns:
        """What the gradebook has besides every format's columns."""
        return {}

    def standard_intervals(
        self, terms: Terms, ranks: NDArray[np.int32], still_working: Callable[[], None]
    ) -> Uncertainty | None:
        """The rank intervals of a standard ranking, for a format that finds them with no sheet."""
        return None

    def crowd_of(self, board: Board, still_working: Callable[[], None]) -> dict[str, Any]:
        """The fields in which an `Analysis` keeps how the crowd did, if the format has a crowd."""
        return {}

    def follow_entrants(self) -> None:
        """Bring up to date whatever rests on who takes part, apart from the boards."""
        return

    @abstractmethod
    def break_down(self, explained: "Explanation", entrant: Entrant, terms: Terms) -> "Explanation":
        """The explanation, with its steps or its summary."""

    # Sealing

    @abstractmethod
    def checklist(self) -> OwnChecklist: ...

    @abstractmethod
    def winding_up(self) -> WindingUp: ...

    def compare(
        self, terms: Terms, entrants: NDArray[np.int64], still_working: Callable[[], None]
    ) -> Comparison:
        """The review's search for look-alike entrants."""
        sheet = self.sheet(terms, entrants, lambda done: still_working())
        sheet.forecasts[:, list(terms.barred)] = MISSED
        return compare_entrants(sheet)

    @abstractmethod
    def sealed_forecasts(
        self, terms: Terms, entrants: NDArray[np.int64], still_working: Callable[[], None]
    ) -> tuple[NDArray[np.int32], Points, Finals | None]:
        """All that a seal holds of these entrants' work, as `results.Inputs` takes it."""

    @abstractmethod
    def receipt(self, public: PublicSeal, entrant: Entrant) -> Receipt: ...

    @abstractmethod
    def changes_since(self, sealed: Terms) -> list[str]:
        """The names of the outcomes that now differ from those that were sealed."""


def format_of(tournament: Tournament) -> Format:
    return _formats[tournament.format](tournament)


def pages_of(tournament: Tournament) -> Pages:
    return format_of(tournament).pages(tournament)


def format_named(name: str) -> type[Format]:
    return _formats[name]


def every_format() -> list[type[Format]]:
    return list(_formats.values())


def default_own_settings() -> dict[str, Any]:
    """The defaults of every format's own settings, together."""
    return {name: value for each in _formats.values() for name, value in each.own_defaults.items()}
