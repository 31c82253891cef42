"""What seals, receipts and `verify` may ask of a result's subject."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .. import limits
from ..errors import require
from ..finals import Finals
from ..grid import Kept
from ..kinds import Shape
from ..sheet import Sheet
from ..solution import Cells


@dataclass(frozen=True, eq=False)
class ForecastTable:
    """Everyone's standing forecasts, as a bundle holds them."""

    entrants: NDArray[np.int64]  # numbers, rising
    forecasts: NDArray[np.int32]  # (rows, entrants), laid out as in a `Sheet`
    # But a distribution has one row a checkpoint, of numbers into its question's packed points here.
    points: dict[int, dict[int, str]]
    finals: Finals | None = None  # a test set's. The one row of `forecasts` then counts each entrant's.

    def column(self, entrant: int) -> int | None:
        found = int(np.searchsorted(self.entrants, min(max(entrant, 0), limits.NUMBER)))
        return found if entrant in self.entrants[found : found + 1].tolist() else None


class Subject(ABC):
    """What was forecast, under one result's terms."""

    @abstractmethod
    def __str__(self) -> str:
        """Its size in words, such as "12 questions"."""

    @property
    @abstractmethod
    def rows(self) -> int:
        """How many rows its `ForecastTable` has."""

    @property
    def sheet_rows(self) -> int:
        """How many rows a sheet of all of it would have, which is what the limits count."""
        return self.rows

    @property
    @abstractmethod
    def deciding_numbers(self) -> list[int]:
        """The numbers of the questions or rows that decide the winners."""

    @property
    @abstractmethod
    def deciding_kinds(self) -> set[str]: ...

    @property
    @abstractmethod
    def fits_early_bundles(self) -> bool:
        """Whether bundles in formats 1 and 2 could hold it."""

    @abstractmethod
    def headings(self) -> Iterator[str]:
        """The name of each row of its table, in a bundle's CSV."""

    @abstractmethod
    def check(self, table: ForecastTable) -> None:
        """Raise `Invalid` if the table holds a forecast that nobody could have made."""

    @abstractmethod
    def sheet(self, table: ForecastTable) -> Sheet:
        """The sheet that decides the winners. The columns of excluded entrants are blank."""

    @abstractmethod
    def digest_parts(self, table: ForecastTable) -> Iterator[tuple[str, bytes]]:
        """The name and the bytes of each part that a seal hashes. These must never change."""

    def standing_of(self, table: ForecastTable, entrant: int) -> dict[int, list[Kept | None]]:
        """An entrant's standing forecast at each moment, for each question that they answered."""
        return {}

    def finals_of(self, table: ForecastTable, entrant: int) -> list[Cells]:
        """An entrant's final submissions."""
        return []

    @abstractmethod
    def receipt_finding(self, table: ForecastTable, entrant: int) -> str:
        """What `verify` says when an entrant's receipt matches."""

    @abstractmethod
    def entrant_lines(self, table: ForecastTable, entrant: int) -> Iterator[str]:
        """An entrant's forecasts, in words."""


def check_shape(shape: Shape, name: str) -> None:
    options = len(shape.options)
    require(
        2 <= len(set(shape.options)) == options <= limits.OPTIONS if shape.has_options else not options,
        f"The options of {name} do not suit its kind.",
    )
    require(
        shape.lower < shape.upper if shape.has_range else (shape.lower, shape.upper) == (0, 1),
        f"The range of {name} does not suit its kind.",
    )


def big_endian(cells: Cells) -> bytes:
    """Four bytes for each whole number, or eight for each float. −0 counts as 0, as a packed label does."""
    return ((cells + 0.0).astype(">f8") if cells.dtype.kind == "f" else cells.astype(">i4")).tobytes()


def netstrings(*values: str | int) -> bytes:
    """Each value has its length in front, so that none can run into the next."""
    texts = (str(value).encode() for value in values)
    return b"".join(b"%d:%b," % (len(text), text) for text in texts)
