"""Which column is which, in a solution and in a submission."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from competitions.core import limits
from competitions.tables.columns import ROW_NUMBERS, column_name
from competitions.tables.problems import Unclear, listed, quoted
from competitions.tables.table import Table
from competitions.tables.texts import Codes, Texts, differing, has_value, matching
from scoring.kinds import Shape
from scoring.kinds.text import YES_WORDS, folded

NAMES_AN_ID = re.compile(r"(?i:(^|[\W_])id)$|[a-z](Id|ID)$")
PREDICTION_WORDS = {
    *("pred", "preds", "predict", "predicted", "prediction", "predictions", "forecast", "estimate"),
    *("p", "prob", "probs", "proba", "probability", "probabilities", "chance", "score"),
    *("y", "hat", "yhat", "target", "label", "class", "outcome", "value"),
}
ZERO, ONE = r"(?i)0([.,]0*)?(e\+0+)?|false", r"(?i)1([.,]0*)?(e\+0+)?|true"
BLANK, NOT_ONE_HOT = -1, -2


@dataclass(frozen=True)
class SolutionColumns:
    id: int
    usage: int
    targets: list[int]  # several are one for each class


def solution_lacks(row: list[str]) -> list[str]:
    return [] if len(row) > 2 and "usage" in map(folded, row) else ["an id, a target and a “Usage” column"]


def solution_columns(
    table: Table, shape: Shape | None, stated: dict[str, str], earlier: Sequence[str]
) -> SolutionColumns:
    """Find a solution's id, usage and target columns.

    `stated` has the host's headings for `id` and `target`, and `earlier` has those of the stored solution.
    """
    usage_at = table.find("usage") or 0
    free = [at for at in range(len(table.written)) if at != usage_at]
    told = {name: _stated_column(table, free, heading) for name, heading in stated.items()}
    if len(set(told.values())) < len(told):
        raise table.report.fatal(table.line, Unclear("One column cannot be both id and target.", "columns"))
    free = [at for at in free if at not in told.values()]
    id_at = told["id"] if "id" in told else _id_column(table, free, earlier[:1])
    if "target" in told:
        return SolutionColumns(id_at, usage_at, [told["target"]])
    others = [at for at in free if at != id_at]
    others = _named(table, others) or others
    for headings in shape.options if shape else (), earlier[1:]:
        if known := _one_for_each(table, others, headings):
            return SolutionColumns(id_at, usage_at, known)
    if len(others) > 1:
        scored = differing(pc.utf8_lower(table.column(usage_at)), "ignored")
        unfit = scored & (hot_places([table.column(at) for at in others]) == NOT_ONE_HOT)
        odd = table.lines[unfit.argmax()] if unfit.any() else None
        if odd or shape:
            cause = f"Say which column is the target: {listed([table.written[at] for at in others], 50)}."
            hint = f" If they are classes, each row needs one 1 and otherwise 0, which line {odd} lacks."
            raise table.report.fatal(table.line, Unclear(cause + hint * bool(odd), "columns"))
    return SolutionColumns(id_at, usage_at, others)


def hot_places(columns: Sequence[Texts]) -> Codes:
    """On each row, the column of the only 1 among zeros. Otherwise BLANK if all are, or NOT_ONE_HOT."""
    ones, zeros = (np.array([matching(each, digit) for each in columns]) for digit in (ONE, ZERO))
    is_hot = (ones.sum(0) == 1) & (ones | zeros).all(0)
    is_blank = ~np.any(list(map(has_value, columns)), axis=0)
    return np.where(is_hot, ones.argmax(0), np.where(is_blank, BLANK, NOT_ONE_HOT)).astype(np.int32)


def could_head_a_submission(row: list[str], headings: Sequence[str], shape: Shape) -> bool:
    present, classes = set(map(folded, row)), set(map(folded, shape.options))
    return len(row) > 1 and bool(
        present & {"id", folded(headings[0])}
        or (len(row) > 2 and classes and classes <= present)
        or folded(row[0]) in ROW_NUMBERS
        or any(names_a_target(each, headings) for each in row)
    )


def submission_columns(table: Table, headings: Sequence[str], shape: Shape) -> tuple[int, list[int]]:
    """The indexes of the id column and of the prediction columns.

    Any column of numbers could be scored, so its heading must say that it holds predictions.
    """
    wanted = listed([headings[0], *(shape.options or headings[1:])], limits.OPTIONS + 1)
    named = _named(table, range(len(table.written)))
    ids = _headed(table, named, headings[0]) or _headed(table, named, "id")
    ids = ids or [
        at for at in named[:1] if len(named) > 1 and _may_hold_ids(table.written[at], headings, shape)
    ]
    if len(ids) != 1:
        cause = (
            f"This file needs one column of ids, headed {quoted(headings[0])}. A column with no heading "
            f"is not read, because programs put row numbers there. The sample's headings are {wanted}."
        )
        raise table.report.fatal(table.line, cause)
    others = [at for at in named if at != ids[0]]
    if classes := _one_for_each(table, others, shape.options):
        return ids[0], classes
    chosen = (len(headings) == 2 and _headed(table, others, headings[1])) or others
    if len(chosen) != 1:
        raise table.report.fatal(table.line, f"It is not clear which columns to read. Name them {wanted}.")
    heading = folded(table.written[chosen[0]])
    if shape.has_options:
        fits = shape.width == 2 and heading in map(folded, shape.options) and heading != "0"
    else:  # pandas heads an unnamed column 0
        fits = heading == "0" or (heading in YES_WORDS and not shape.has_range)
    if not (fits or names_a_target(table.written[chosen[0]], headings)):
        cause = f"{quoted(table.written[chosen[0]])} may not be your predictions. Name the columns {wanted}."
        raise table.report.fatal(table.line, cause)
    return ids[0], chosen


def names_a_target(heading: str, headings: Sequence[str]) -> bool:
    """Whether a heading is the target's, a usual word for a prediction, or both, as in `pred_won`."""
    name, target = column_name(heading), column_name(headings[1]) if len(headings) == 2 else ""
    rest = f"_{name}_".replace(f"_{target}_", "_")
    return bool(name.strip("_.")) and PREDICTION_WORDS.issuperset(re.findall(r"[^_.]+", rest))


def _stated_column(table: Table, ats: Sequence[int], heading: str) -> int:
    if len(found := _headed(table, ats, heading)) != 1:
        cause = f"The header needs exactly one {quoted(heading)} column. It has {listed(table.written, 50)}."
        raise table.report.fatal(table.line, Unclear(cause, "columns"))
    return found[0]


def _id_column(table: Table, ats: list[int], earlier: Sequence[str]) -> int:
    """Find the id column by its heading, or else as the first whose values mostly differ.

    They need not all differ, so that a repeated id is reported.
    """
    for heading in *earlier, "id":
        if found := _headed(table, ats, heading):
            return _stated_column(table, found, heading)
    named = _named(table, ats)
    varied = [at for at in ats if len(pc.unique(table.column(at))) > len(table) / 2]
    called_id = [at for at in varied if NAMES_AN_ID.search(table.written[at])]
    not_numbering = [at for at in varied if at in named] if len(named) > 1 else []
    return (called_id or not_numbering or varied or ats)[0]


def _may_hold_ids(heading: str, headings: Sequence[str], shape: Shape) -> bool:
    others = ("index", "x", *map(folded, shape.options))  # the first two are row numbers that were read back
    return folded(heading) not in others and not names_a_target(heading, headings)


def _named(table: Table, ats: Sequence[int]) -> list[int]:
    return [at for at in ats if folded(table.written[at]) not in ROW_NUMBERS]


def _headed(table: Table, ats: Sequence[int], heading: str) -> list[int]:
    return [at for at in ats if folded(table.written[at].removeprefix("ï»¿")) == folded(heading)]


def _one_for_each(table: Table, ats: Sequence[int], headings: Sequence[str]) -> list[int]:
    found = [_headed(table, ats, heading) for heading in headings]
    return [each[0] for each in found] if all(len(each) == 1 for each in found) else []
