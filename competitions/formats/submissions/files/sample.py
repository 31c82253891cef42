"""The sample submission: every id, with a prediction that says nothing."""

from collections.abc import Iterator
from decimal import Decimal

from competitions.tables.texts import SAMPLE, matching, rewritten
from competitions.tables.writing import write_csv
from scoring.kinds.text import plain
from scoring.solution import ScoredSolution

from .ids import NUMBER
from .solution import SolutionFile

NEEDS_NO_CARE = r"[0-9A-Za-z_][-0-9A-Za-z_./: ]*"  # neither quotes nor a guard against formulas
PIECE_CELLS = 10 * SAMPLE


def sample_submission(solution: SolutionFile) -> Iterator[bytes]:
    """Its CSV, in pieces."""
    yield next(write_csv(map(as_written, solution.sample_headings), [])).encode()
    ending, ids = _line(["id", *neutral_row(solution)]).removeprefix("id"), solution.places.texts
    step = PIECE_CELLS // solution.scored.width + 1
    for piece in (ids[top : top + step] for top in range(0, len(ids), step)):
        cells = rewritten(piece, ~matching(piece, NEEDS_NO_CARE), lambda name: _line([as_written(name)])[:-2])
        yield (ending.join(cells.to_numpy(zero_copy_only=False)) + ending).encode()


def neutral_row(solution: SolutionFile) -> list[object]:
    scored = solution.scored
    if isinstance(scored, ScoredSolution):
        return [*scored.shape.numbers(scored.shape.neutral(scored.width)[:, 0].tolist())]
    cell: object = max(0, scored.metric.least)
    if scored.metric.gives in ("labels", "grades"):
        cell = as_written(scored.options[0]) if scored.options else 0
    elif scored.classes:
        cell = float(f"{1 / scored.classes:.6g}")
    return [cell] * scored.width


def _line(cells: list[object]) -> str:
    return [*write_csv([], [cells])][1]


def as_written(text: str) -> object:
    """An id, heading or class as a cell.

    A negative number goes as a number: as text it would get the apostrophe that guards against formulas, and
    match no id in a program.
    """
    is_negative = text.startswith("-") and NUMBER.fullmatch(text) and plain(Decimal(text)) == text
    return Decimal(text) if is_negative else text
