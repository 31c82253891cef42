"""What boards, publishing and pages may ask of a format. The formats themselves import this, and register."""

from abc import ABC
from typing import ClassVar

from ..models import Tournament

_formats: dict[str, type["Format"]] = {}


class Format(ABC):
    """One tournament, as its format sees it. Subclassing registers a format under its `name`."""

    name: ClassVar[str]  # as in `Tournament.format`

    def __init__(self, tournament: Tournament) -> None:
        self.tournament = tournament

    def __init_subclass__(cls) -> None:
        _formats[cls.name] = cls


def format_of(tournament: Tournament) -> Format:
    return _formats[tournament.format](tournament)
