"""Telling the user when the rule for missed questions, and not the forecasts, picks the leader."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

import scoring
from competitions.tables.problems import listed, printable
from scoring.grid import MISSED
from scoring.options import MISSED_RULE
from scoring.sheet import Sheet


def has_misses(sheet: Sheet) -> bool:
    """Whether anyone answered some questions and missed others. If not, an import need not load torch."""
    missed = sheet.forecasts == MISSED
    return bool((missed.any(axis=0) & ~missed.all(axis=0)).any())


def missed_rule_notes(
    sheet: Sheet, scores: scoring.Scores, labels: Sequence[str], options: Mapping[str, Any]
) -> list[str]:
    """A note, if the other rule for missed questions would give another leader.

    `scores` are the sheet's under `options`.
    """
    if "missed" not in scores.options or not has_misses(sheet):
        return []
    rule = scores.options["missed"]
    (other,) = set(MISSED_RULE.choices) - {rule}
    otherwise = scoring.score_sheet(
        sheet, scores.mechanism, device=scores.device, **{**options, "missed": other}
    )
    leaders, others = (
        [labels[at] for at in np.flatnonzero(each.ranks == 1).tolist()] for each in (scores, otherwise)
    )
    if leaders == others:
        return []
    share = 1 - scores.answered[scores.answered > 0].mean() / len(sheet.questions)
    return [
        printable(
            f"The lead depends on how misses are scored, and {share:.1%} of answers are missing. First is "
            f"{listed(leaders, 3)} under --missed {rule}, as here, but "
            f"{listed(others, 3)} under --missed {other}."
        )
    ]
