"""What boards, publishing and pages may ask of a format. The formats themselves import this, and register."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any, ClassVar

from django.db.models import QuerySet

from ..models import Tournament
from .pages import Pages

_formats: dict[str, type["Format"]] = {}


class Format(ABC):
    """One tournament, as its format sees it. Subclassing registers a format under its `name`."""

    name: ClassVar[str]  # as in `Tournament.format`
    pages: ClassVar[type[Pages]]
    defaults: ClassVar[dict[str, Any]]  # of the settings that every format has; it must name a mechanism
    own_defaults: ClassVar[dict[str, Any]]  # of the settings that only this format has
    ends_at_deadline: ClassVar[bool]  # nothing can close later, so nobody can join after it
    answers_before_joining: ClassVar[bool]  # a visitor may fill in answers, and join by saving them
    scores_every_entry: ClassVar[bool]  # otherwise a person and their bots have one scored entry in all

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
        """Check and store those of them that it has. Returns {name: [before, after]} for each change."""

    @abstractmethod
    def check_settings(self) -> None:
        """Refuse any setting that this format cannot run with. The tournament may not be saved yet."""

    @abstractmethod
    def follow_settings(self, before: Tournament, changed: Collection[str]) -> None:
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

    # Size

    @abstractmethod
    def work(self) -> QuerySet[Any]:
        """Everything that entrants have sent in. Each row has an `entrant`."""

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
        """Such as "12 questions", for anyone who can see the tournament."""


def format_of(tournament: Tournament) -> Format:
    return _formats[tournament.format](tournament)


def pages_of(tournament: Tournament) -> Pages:
    return format_of(tournament).pages(tournament)


def format_named(name: str) -> type[Format]:
    return _formats[name]


def every_format() -> list[type[Format]]:
    return list(_formats.values())


def default_own_settings() -> dict[str, Any]:
    """Of all the formats together."""
    return {name: value for each in _formats.values() for name, value in each.own_defaults.items()}
