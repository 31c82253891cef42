"""Blend: w · standard + (1 − w) · WOMAC, where w follows how well outcomes predict in this tournament."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import Refused
from ..lines import Facts, Forecasts, Line
from ..mechanism import Tally
from ..options import Option, Options, parse_share
from . import standard, womac

if TYPE_CHECKING:
    from ..kernels.blending import Products
    from ..kernels.loaded import LoadedSheet

STEP = 5  # percentage points between the weights that auto tries
PRIOR_CELLS = 1_000  # forecasts at which the data count as much as the least weight


def _parse_percentage(raw: Any, wanted: str, allowed: range) -> float:
    percent = 100 * parse_share(raw, wanted)
    if (
        abs(percent - round(percent)) > 1e-9 or round(percent) not in allowed
    ):  # a float's noise is let through
        raise ValueError(wanted)
    return round(percent) / 100


def parse_weight(raw: Any) -> float | str:
    wanted = "auto, or a whole percentage from 0 to 100%, such as 0.25 or 25%"
    return "auto" if str(raw).strip().lower() == "auto" else _parse_percentage(raw, wanted, range(101))


OUTCOME_WEIGHT = Option(
    "outcome_weight",
    "Weight of outcomes",
    "How much of a Blend score is against the outcomes, such as 0.25 or 25%. The rest is against WOMAC's "
    "references. auto starts from the least weight, and gives outcomes more where they predict better.",
    "auto",
    parse_weight,
)
LEAST_WEIGHT = Option(
    "least_weight",
    "Least weight of outcomes",
    "Where auto starts. For a large prize, 40% with a panel share of 30% makes copying, pooling and extra "
    "accounts pay far less, and finds skill a little more slowly.",
    0.25,  # with no floor, copying the crowd wins nearly as often as under WOMAC
    lambda raw: _parse_percentage(raw, "one of 25%, 30%, … 100%", range(25, 101, STEP)),
)


def best_candidate(cells: Products, entrants: Products, questions: int, least: int) -> int:
    """The percentage whose mix of an entrant's other questions best predicts the one left out."""
    bb, bd, dd = ((questions - 2) * total + cell for total, cell in zip(entrants, cells, strict=True))

    def squared_fit(v: int) -> Fraction:
        u = 100 - v
        along = v * (entrants.bb - cells.bb) + u * (entrants.bd - cells.bd)
        return Fraction(along**2, v * v * bb + 2 * v * u * bd + u * u * dd) if along > 0 else Fraction(0)

    return max(range(least, 101, STEP), key=squared_fit)  # the first of equals


def shrink(best: int, cells: int, least: int) -> int:
    return int(least + Fraction((best - least) * cells, cells + PRIOR_CELLS) + Fraction(1, 2))


def compute(loaded: LoadedSheet, options: Options) -> Tally:
    from ..kernels.blending import Moments
    from ..kernels.womac import tally_references

    plain = standard.compute(loaded, options)
    details = {"outcome_charges": plain.details["charges"]}
    try:
        options = womac.settle(loaded, options)
    except Refused:
        return replace(plain, details=details, chosen={"outcome_weight": 1.0})
    moments = Moments(loaded, options["missed"]) if options["outcome_weight"] == "auto" else None
    totals, references = tally_references(loaded, options, moments.add if moments else None)
    if moments:
        least = round(100 * options["least_weight"])
        best = best_candidate(moments.over_cells(), moments.over_entrants(), loaded.questions, least)
        details["best"] = np.array(best)
        percent = shrink(best, loaded.questions * int(loaded.field.sum()), least)
    else:
        percent = round(100 * options["outcome_weight"])
    totals, hundredths = _mix(percent, plain.totals, totals)
    return Tally(
        totals,
        (totals + hundredths / 100) / (loaded.questions * loaded.loss_scale),
        remainders=hundredths,
        details=references | details,
        chosen={"k": options["k"], "outcome_weight": percent / 100},
    )


def _mix(percent: int, first: Any, second: Any) -> tuple[Any, Any]:
    """Arrays or tensors, as whole loss units and hundredths: a long board's hundredths pass int64."""
    gap = first - second
    hundreds = gap // 100
    rest = percent * (gap - 100 * hundreds)
    carried = rest // 100
    return second + percent * hundreds + carried, rest - 100 * carried


def question_losses(loaded: LoadedSheet, options: Options) -> Iterator[Any]:
    weight, losses = options["outcome_weight"], standard.question_losses(loaded, options)
    try:
        others = womac.question_losses(loaded, options)
    except Refused:
        return losses
    percent = round(100 * (compute(loaded, options).chosen["outcome_weight"] if weight == "auto" else weight))
    return (_mix(percent, *pair)[0] for pair in zip(losses, others, strict=True))


def explain(workings: Facts, column: int, forecasts: Forecasts) -> list[Line]:
    charges = {"charges": workings.details["outcome_charges"]}
    plain = standard.explain(replace(workings, details=charges), column, forecasts)
    if not _has_panels(workings):
        return plain
    weight = workings.options["outcome_weight"]
    return [
        replace(
            line,
            loss=weight * own.loss + (1 - weight) * line.loss,
            contribution=weight * own.contribution + (1 - weight) * line.contribution,
            outcome_loss=own.loss,
            reference_loss=line.loss,
        )
        for own, line in zip(plain, womac.explain(workings, column, forecasts), strict=True)
    ]


def account(workings: Facts) -> str:
    weight, details = workings.options["outcome_weight"], workings.details
    if not _has_panels(workings):
        return (
            f"Outcomes count for 100% here, because panels need {womac.MIN_ENTRANTS} ranked entrants and "
            f"{womac.MIN_QUESTIONS} resolved questions."
        )
    shares = f"Outcomes count for {weight:.0%} here, and the panels' references for {1 - weight:.0%}"
    if "best" not in details:
        return f"{shares}, as the rules set."
    best, least = int(details["best"]), round(100 * workings.options["least_weight"])
    if best == least:
        return (
            f"{shares}. That is the least that outcomes can count. Giving them more did no better at "
            "predicting each entrant's loss on a question from their other questions."
        )
    found = (
        f"{shares}. A weight of {best}% best predicted each entrant's loss on a question from their others"
    )
    if best == round(100 * weight):
        return f"{found}."
    size = f"{workings.questions:,} questions and {workings.field.sum():,} ranked entrants"
    return f"{found}, but {size} are limited evidence, so it was moved towards {least}%."


def _has_panels(workings: Facts) -> bool:
    return "sizes" in workings.details


MECHANISM = replace(
    womac.MECHANISM,
    name="blend",
    title="Blend",
    summary="Each forecast is compared with both the outcome and the best of the other entrants, "
    "and outcomes count for more where they hold less luck.",
    meaning="The score is how far forecasts were from what happened and from the best other entrants, "
    "which takes out some of the luck.",
    strength="It adapts to the tournament, and usually comes close to the better of Standard and WOMAC.",
    weakness="Pooling with friends and extra accounts still pay, and copying the crowd often wins.",
    score_label="Blended loss",
    options=(*womac.MECHANISM.options, OUTCOME_WEIGHT, LEAST_WEIGHT),
    compute=compute,
    explain=explain,
    account=account,
    question_losses=question_losses,
)
