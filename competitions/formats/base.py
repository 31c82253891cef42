"""What boards, publishing and pages may ask of a format. The formats themselves import this, and register."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from ..models import Tournament
from .pages import Pages

_formats: dict[str, type["Format"]] = {}


class Format(ABC):
    """One tournament, as its format sees it. Subclassing registers a format under its `name`."""

    name: ClassVar[str]  # as in `Tournament.format`
    pages: ClassVar[type[Pages]]
    own_defaults: ClassVar[dict[str, Any]]  # of the settings that only this format has

    def __init__(self, tournament: Tournament) -> None:
        self.tournament = tournament

    def __init_subclass__(cls) -> None:
        _formats[cls.name] = cls

    @abstractmethod
    def own_settings(self) -> dict[str, Any]:
        """The current value of each setting in `own_defaults`."""

    @abstractmethod
    def save_own_settings(self, values: dict[str, Any]) -> dict[str, list[Any]]:
        """Check and store those of them that it has. Returns {name: [before, after]} for each change."""


def format_of(tournament: Tournament) -> Format:
    return _formats[tournament.format](tournament)


def pages_of(tournament: Tournament) -> Pages:
    return format_of(tournament).pages(tournament)


def default_own_settings() -> dict[str, Any]:
    """Of all the formats together."""
    return {name: value for each in _formats.values() for name, value in each.own_defaults.items()}
