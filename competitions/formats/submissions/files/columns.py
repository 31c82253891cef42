"""Which column is which, in a solution and in a submission."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from competitions.core import limits
from competitions.tables.columns import ROW_NUMBERS, column_name
from competitions.tables.problems import Unclear, listed, quoted
from competitions.tables.table import Table
from competitions.tables.texts import Codes, Mask, Texts, among, has_value, matching
from scoring.kinds import Shape
from scoring.kinds.text import YES_WORDS, folded
from scoring.metric import Metric
from scoring.metrics import BRIER

NAMES_AN_ID = re.compile(r"(?i:(^|[\W_])id)$|[a-z](Id|ID)$")
PREDICTION_WORDS = {
    *("pred", "preds", "predict", "predicted", "prediction", "predictions", "forecast", "estimate"),
    *("p", "prob", "probs", "proba", "probability", "probabilities", "chance", "score"),
    *("y", "hat", "yhat", "target", "label", "class", "outcome", "value"),
}
TARGET_WORDS = {"target", "label", "class", "outcome", "expected"}
ZERO, ONE = r"(?i)0([.,]0*)?(e\+0+)?|false", r"(?i)1([.,]0*)?(e\+0+)?|true"
BLANK, NOT_ONE_HOT = -1, -2


@dataclass(frozen=True)
class SolutionColumns:
    id: int
    targets: list[int]
    are_classes: bool = False  # whether they are one for each class, and not each a target of its own


def solution_lacks(row: list[str]) -> list[str]:
    return [] if len(row) > 2 and "usage" in map(folded, row) else ["an id, a target and a “Usage” column"]


def offline_solution_lacks(row: list[str]) -> list[str]:
    """It needs no usages, if its headings show that they are headings."""
    is_header = any(NAMES_AN_ID.search(each) or folded(each) in TARGET_WORDS for each in row)
    return [] if len(row) > 1 and is_header else solution_lacks(row)


def solution_columns(
    table: Table,
    metric: Metric,
    shape: Shape | None,
    stated: dict[str, str],
    earlier: Sequence[str],
    told: Mask,
) -> SolutionColumns:
    """Find a solution's id and target columns.

    `stated` has the host's headings for `id` and `target`, and `earlier` has those of the stored solution.
    Only the rows that entrants may be `told` of show whether several columns are classes.
    """
    usage_at, several = table.find("usage"), metric.name != BRIER
    free = [at for at in range(len(table.written)) if at != usage_at]
    ids = [_stated_column(table, free, stated["id"])] if "id" in stated else []
    targets = _stated_targets(table, free, stated["target"], several) if "target" in stated else []
    if set(ids) & set(targets):
        raise table.report.fatal(table.line, Unclear("One column cannot be both id and target.", "columns"))
    if not (free := [at for at in free if at not in ids + targets]) and not ids:
        raise table.report.fatal(table.line, Unclear("No column is left for the ids.", "columns"))
    id_at = ids[0] if ids else _id_column(table, free, earlier[:1])
    if targets:
        return SolutionColumns(id_at, targets)
    others = [at for at in free if at != id_at]
    others = _named(table, others) or others
    if known := _one_for_each(table, others, shape.options if shape else ()):
        return SolutionColumns(id_at, known, are_classes=True)
    if known := _one_for_each(table, others, earlier[1:]):
        return SolutionColumns(id_at, known, are_classes=bool(known[1:]) and not several)
    if not others:
        raise table.report.fatal(table.line, Unclear("No column is left for the targets.", "columns"))
    if len(others) == 1:
        return SolutionColumns(id_at, others)
    choices = listed([table.written[at] for at in others], 50)
    hot = hot_places([table.column(at) for at in others]) if "choice" in metric.kinds else None
    if several and not earlier:
        are_classes = hot is not None and (hot[told] != NOT_ONE_HOT).all() and (hot[told] != BLANK).any()
        # Beside one column that is headed as the target, the others are more likely to be features.
        if are_classes or sum(folded(table.written[at]) in TARGET_WORDS for at in others) != 1:
            return SolutionColumns(id_at, others, bool(are_classes) and not shape)
        cause = f"Say which column is the target, or which are: {choices}."
        raise table.report.fatal(table.line, Unclear(cause, "columns"))
    unfit = ~among(pc.utf8_lower(table.column(usage_at)), ["ignored"]) & (hot == NOT_ONE_HOT)
    odd = table.lines[unfit.argmax()] if unfit.any() else None
    if odd or shape:
        cause = f"Say which column is the target: {choices}."
        hint = f" If they are classes, each row needs one 1 and otherwise 0, which line {odd} lacks."
        raise table.report.fatal(table.line, Unclear(cause + hint * bool(odd), "columns"))
    return SolutionColumns(id_at, others, are_classes=True)


def hot_places(columns: Sequence[Texts]) -> Codes:
    """On each row, the column of the only 1 among zeros. Otherwise BLANK if all are, or NOT_ONE_HOT."""
    ones, zeros = (np.array([matching(each, digit) for each in columns]) for digit in (ONE, ZERO))
    is_hot = (ones.sum(0) == 1) & (ones | zeros).all(0)
    is_blank = ~np.any(list(map(has_value, columns)), axis=0)
    return np.where(is_hot, ones.argmax(0), np.where(is_blank, BLANK, NOT_ONE_HOT)).astype(np.int32)


def could_head_a_submission(row: list[str], headings: Sequence[str], shape: Shape) -> bool:
    present = set(map(folded, row))
    return len(row) > 1 and bool(
        present & {"id", folded(headings[0])}
        or any(
            1 < len(each) < len(row) and present >= set(map(folded, each))
            for each in (shape.options, headings[1:])
        )
        or folded(row[0]) in ROW_NUMBERS
        or any(names_a_target(each, headings) for each in row)
    )


def submission_columns(
    table: Table, headings: Sequence[str], sample: Sequence[str], shape: Shape, *, several: bool
) -> tuple[int, list[int]]:
    """The indexes of the id column and of the prediction columns, given the solution's and sample's headings.

    Any column of numbers could be scored, so its heading must say that it holds predictions. A solution with
    `several` targets needs each of their headings.
    """
    wanted, classes = listed(sample, limits.OPTIONS + 1), headings[1:] if several else shape.options
    named = _named(table, range(len(table.written)))
    ids = _headed(table, named, headings[0]) or _headed(table, named, "id")
    ids = ids or [
        at for at in named[:1] if len(named) > 1 and _may_hold_ids(table.written[at], headings, classes)
    ]
    if len(ids) != 1:
        cause = (
            f"This file needs one column of ids, headed {quoted(headings[0])}. A column with no heading "
            f"is not read, because programs put row numbers there. The sample's headings are {wanted}."
        )
        raise table.report.fatal(table.line, cause)
    others = [at for at in named if at != ids[0]]
    if each := _one_for_each(table, others, classes):
        return ids[0], each
    chosen = (len(headings) == 2 and _headed(table, others, headings[1])) or others
    if len(chosen) != 1 or several:
        raise table.report.fatal(table.line, f"It is not clear which columns to read. Name them {wanted}.")
    heading = folded(table.written[chosen[0]])
    if len(sample) > 2:
        fits = len(classes) == 2 and heading in map(folded, classes) and heading != "0"
    else:  # pandas heads an unnamed column 0
        words = map(folded, classes) if classes else YES_WORDS
        fits = heading == "0" or (shape.kind == "binary" and heading in words)
    if not (fits or names_a_target(table.written[chosen[0]], headings)):
        cause = f"{quoted(table.written[chosen[0]])} may not be your predictions. Name the columns {wanted}."
        raise table.report.fatal(table.line, cause)
    return ids[0], chosen


def names_a_target(heading: str, headings: Sequence[str]) -> bool:
    """Whether a heading is the target's, a usual word for a prediction, or both, as in `pred_won`."""
    name, target = column_name(heading), column_name(headings[1]) if len(headings) == 2 else ""
    rest = f"_{name}_".replace(f"_{target}_", "_")
    return bool(name.strip("_.")) and PREDICTION_WORDS.issuperset(re.findall(r"[^_.]+", rest))


def _stated_targets(table: Table, ats: Sequence[int], stated: str, several: bool) -> list[int]:
    """Several headings are separated by |."""
    headings = stated.split("|") if several and not _headed(table, ats, stated) else [stated]
    return list(dict.fromkeys(_stated_column(table, ats, heading.strip()) for heading in headings))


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


def _may_hold_ids(heading: str, headings: Sequence[str], classes: Sequence[str]) -> bool:
    others = ("index", "x", *map(folded, classes))  # the first two are row numbers that were read back
    return folded(heading) not in others and not names_a_target(heading, headings)


def _named(table: Table, ats: Sequence[int]) -> list[int]:
    return [at for at in ats if folded(table.written[at]) not in ROW_NUMBERS]


def _headed(table: Table, ats: Sequence[int], heading: str) -> list[int]:
    return [at for at in ats if folded(table.written[at].removeprefix("ï»¿")) == folded(heading)]


def _one_for_each(table: Table, ats: Sequence[int], headings: Sequence[str]) -> list[int]:
    """The column with each of these headings, or none. Case counts only where it has to."""
    for key in folded, str:
        columns = defaultdict(list)
        for at in ats:
            columns[key(table.written[at].removeprefix("ï»¿"))].append(at)
        found = [columns[key(heading)] for heading in headings]
        if all(len(each) == 1 for each in found) and len({each[0] for each in found}) == len(found):
            return [each[0] for each in found]
    return []
