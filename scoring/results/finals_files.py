"""A test set's two files in a bundle. They are too large for its manifest and its table of forecasts."""

import csv
import io
import math
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import limits, metrics
from ..as_json import optional
from ..errors import Invalid, require
from ..finals import Finals
from ..grid import MISSED
from ..metric import TargetKind
from ..metric_solution import AnySolution, MetricSolution
from ..solution import Cells, ScoredSolution
from . import archive

SOLUTION = "solution.csv"
FINALS = "finals.bin"
USAGES = ("Public", "Private")
WRITTEN_ROWS = 10_000  # at a time


@dataclass(frozen=True, kw_only=True)
class SolutionRecord:
    """What a manifest says of a solution whose rows are in a file of their own."""

    metric: str
    kind: TargetKind
    options: tuple[str, ...]
    lower: Decimal = optional(Decimal(0))
    upper: Decimal = optional(Decimal(1))
    rows: int
    columns: int

    @property
    def header(self) -> list[str]:
        return ["id", "usage", *(f"target{column}" for column in range(1, self.columns + 1))]


def record_of(solution: AnySolution) -> SolutionRecord:
    own: dict[str, Any] = (
        {"columns": solution.columns}
        if isinstance(solution, MetricSolution)
        else {"columns": 1, "lower": solution.lower, "upper": solution.upper}
    )
    return SolutionRecord(
        metric=solution.metric.name,
        kind=solution.kind,
        options=solution.options,
        rows=len(solution.ids),
        **own,
    )


def solution_lines(solution: AnySolution) -> Iterator[str]:
    """Many to a text. A float is written with the fewest digits that read back as the same one."""
    yield ",".join(record_of(solution).header) + "\r"
    targets = solution.targets if isinstance(solution, MetricSolution) else solution.target_array[:, None]
    for start in range(0, len(targets), WRITTEN_ROWS):
        part, text = slice(start, start + WRITTEN_ROWS), io.StringIO()
        cells = targets[part].astype(object)
        cells[~solution.known[part]] = ""
        usages = [USAGES[private] for private in solution.private[part]]
        csv.writer(text).writerows(zip(solution.ids[part], usages, *cells.T.tolist(), strict=True))
        yield text.getvalue().removesuffix("\n")


def read_solution(reader: archive.Reader, record: SolutionRecord) -> AnySolution:
    require(
        0 < record.rows <= limits.ROWS
        and 0 < record.columns <= limits.TARGET_COLUMNS
        and record.rows * record.columns <= limits.SUBMISSION_CELLS,
        "The solution has no targets, or too many.",
    )
    ids, private, targets = _read_rows(reader, record)
    shared: dict[str, Any] = {"kind": record.kind, "options": record.options, "ids": ids, "private": private}
    if record.metric != metrics.BRIER:
        require(
            record.metric in metrics.all_metrics(),
            f"The bundle was scored by the metric {record.metric[:100]!r}. Install the package that has it.",
        )
        require((record.lower, record.upper) == (0, 1), "Only a solution under brier has a range.")
        return MetricSolution(metric_name=record.metric, targets=targets, **shared)
    known = targets[~np.isnan(targets)]
    require(
        record.columns == 1 and ((known >= 0) & (known <= limits.NUMBER) & (known == np.floor(known))).all(),
        "The solution has an impossible target.",
    )
    units = tuple(np.nan_to_num(targets[:, 0], nan=MISSED).astype(int).tolist())
    return ScoredSolution(lower=record.lower, upper=record.upper, targets=units, **shared)


def _read_rows(
    reader: archive.Reader, record: SolutionRecord
) -> tuple[tuple[str, ...], tuple[bool, ...], NDArray[np.float64]]:
    ids, private, targets = [], [], array("d")
    with reader.text(SOLUTION) as text:
        lines = csv.reader(text, strict=True)
        try:
            require(
                next(lines, None) == record.header, f"The header of {SOLUTION} does not match the manifest."
            )
            for name, usage, *cells in islice(lines, record.rows + 1):
                if len(cells) != record.columns:
                    raise ValueError
                ids.append(name)
                private.append(USAGES.index(usage) == 1)
                targets.extend([float(cell) if cell else math.nan for cell in cells])
        except Invalid:
            raise
        except (ValueError, csv.Error):
            raise Invalid(f"Line {lines.line_num} of {SOLUTION} is not an id, a usage and targets.") from None
    require(len(ids) == record.rows, f"{SOLUTION} does not have the rows that the manifest says.")
    return tuple(ids), tuple(private), np.frombuffer(targets).reshape(record.rows, record.columns)


def packed_finals(solution: AnySolution, finals: Finals, entrants: NDArray[np.int64]) -> Iterator[bytes]:
    packed = _packed_type(solution)
    for entrant in entrants.tolist():
        yield from (cells.astype(packed, copy=False).tobytes() for cells in finals.of(entrant))


def read_finals(
    reader: archive.Reader, solution: AnySolution, entrants: NDArray[np.int64], counts: NDArray[np.int32]
) -> Finals:
    """They stay in the archive until they are needed."""
    require(
        ((counts >= 0) & (counts <= limits.FINALS)).all(), "An entrant has an impossible count of finals."
    )
    packed, ends = _packed_type(solution), counts.cumsum().tolist()
    piece = reader.pieces(FINALS, int(counts.sum()), solution.cells * packed.itemsize)

    def read(place: int) -> Cells:
        return np.frombuffer(piece(place), packed).astype(solution.dtype, copy=False)

    listed = zip(entrants.tolist(), counts.tolist(), ends, strict=True)
    return Finals({entrant: range(end - count, end) for entrant, count, end in listed if count}, read)


def _packed_type(solution: AnySolution) -> np.dtype[Any]:
    return np.dtype("<u2") if solution.metric.gives in ("labels", "grades") else solution.dtype
