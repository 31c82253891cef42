"""Blend: w · standard + (1 − w) · WOMAC, where w follows how well outcomes predict in this tournament."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..errors import Refused
from ..lines import Facts, Forecasts, Line
from ..mechanism import Tally
from ..options import Option, Options, parse_share
from . import standard, womac

if TYPE_CHECKING:
    from ..kernels.blending import Products
    from ..kernels.loaded import LoadedSheet

STEP = 5  # percentage points between the weights that auto tries
LOWEST_FLOOR = 25  # with less, copying the crowd wins nearly as often as under WOMAC
PRIOR_CELLS = 1_000  # forecasts at which the data count as much as the least weight
SQUARED = {"rule": "brier"}  # both halves of the mix must be on one scale, whatever Standard goes by


def _parse_weight(raw: Any, wanted: str, allowed: range) -> float | str:
    if str(raw).strip().lower() == "auto":
        return "auto"
    percent = 100 * parse_share(raw, wanted)
    is_whole = abs(percent - round(percent)) <= 1e-9  # a float's noise is let through
    if not is_whole or round(percent) not in allowed:
        raise ValueError(wanted)
    return round(percent) / 100


OUTCOME_WEIGHT = Option(
    "outcome_weight",
    "Weight of outcomes",
    "How much of a Blend score is against the outcomes, such as 0.25 or 25%. The rest is against WOMAC's "
    "references. auto starts from the least weight, and gives outcomes more where they predict better.",
    "auto",
    lambda raw: _parse_weight(
        raw, "auto, or a whole percentage from 0 to 100%, such as 0.25 or 25%", range(101)
    ),
)
LEAST_WEIGHT = Option(
    "least_weight",
    "Least weight of outcomes",
    "The least that outcomes count for. auto is higher in a small field, and rises until the leader is not "
    "someone whom the standard rule's winner has clearly beaten. A percentage is a fixed floor, with no "
    "such check.",
    "auto",
    lambda raw: _parse_weight(raw, "auto, or one of 25%, 30%, … 100%", range(LOWEST_FLOOR, 101, STEP)),
)


def least_percent(least_weight: float | str, entrants: int) -> int:
    """Under auto, a small field gets a higher floor, because its panels are a few people's opinions."""
    if isinstance(least_weight, str):
        return min(LOWEST_FLOOR + 300 // (entrants + 1) // STEP * STEP, 100)
    return round(100 * least_weight)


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


def clearly_beaten(own: NDArray[np.int64], rivals: NDArray[np.int64], questions: int, entrants: int) -> bool:
    """Whether any rival's lead has a paired t statistic above the largest that luck would give the field.

    The losses are (questions,) and (questions, rivals).
    """
    gaps, limit = own[:, None] - rivals, Fraction(3 * (entrants - 1).bit_length(), 2)
    return any(
        lead > 0 and lead**2 * (questions - 1) > limit * (questions * squares - lead**2)
        for lead, squares in set(zip(gaps.sum(0).tolist(), (gaps * gaps).sum(0).tolist(), strict=True))
    )


def guard(loaded: LoadedSheet, missed: str, percent: int, plain: NDArray[Any], panels: NDArray[Any]) -> int:
    """Raise the weight until no leader is clearly beaten by a leader under the standard rule."""
    from ..kernels.blending import losses_in_millionths

    field, questions = np.flatnonzero(loaded.field), loaded.sheet.informative()
    plain, panels = plain[field], panels[field]

    def leaders(weight: int) -> tuple[int, ...]:
        totals, hundredths = _mix(weight, plain, panels)
        first = np.flatnonzero(totals == totals.min())
        return tuple(field[first[hundredths[first] == hundredths[first].min()]].tolist())

    @cache
    def losses(columns: tuple[int, ...]) -> NDArray[np.int64]:
        """Many who tie have given the same answers, so each set of losses is kept once."""
        found = losses_in_millionths(loaded, missed, np.array(columns))
        return np.stack(list({each.tobytes(): each for each in found.T}.values()), 1)

    @cache
    def beaten(columns: tuple[int, ...]) -> bool:
        if len(columns) == 1 and columns == winners:
            return False
        own, rivals = losses(columns), losses(winners)
        behind = own.T[own.sum(0) > rivals.sum(0).min()]
        return any(clearly_beaten(each, rivals, questions, len(field)) for each in behind)

    winners = leaders(100)
    while percent < 100 and beaten(leaders(percent)):
        percent = min(percent + STEP, 100)
    return percent


def compute(loaded: LoadedSheet, options: Options) -> Tally:
    from ..kernels.blending import Moments
    from ..kernels.womac import tally_references

    plain = standard.compute(loaded, {**options, **SQUARED})
    details = {"outcome_charges": plain.details["charges"]}
    try:
        options = womac.settle(loaded, options)
    except Refused:
        return replace(plain, details=details, chosen={"outcome_weight": 1.0})
    moments = Moments(loaded, options["missed"]) if options["outcome_weight"] == "auto" else None
    totals, references = tally_references(loaded, options, moments.add if moments else None)
    if moments:
        questions, entrants = loaded.sheet.informative(), int(loaded.field.sum())
        least = least_percent(options["least_weight"], entrants)
        best = best_candidate(moments.over_cells(), moments.over_entrants(), questions, least)
        details["best"] = np.array(best)
        percent = found = shrink(best, questions * entrants, least)
        if options["least_weight"] == "auto":
            percent = guard(loaded, options["missed"], found, plain.totals, totals)
        if percent > found:
            details["raised_from"] = np.array(found)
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
    weight, losses = options["outcome_weight"], standard.question_losses(loaded, {**options, **SQUARED})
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
            f"{womac.MIN_QUESTIONS} resolved questions that count."
        )
    shares = f"Outcomes count for {weight:.0%} here, and the panels' references for {1 - weight:.0%}"
    if "best" not in details:
        return f"{shares}, as the rules set."
    if "raised_from" in details:
        return (
            f"{shares}. That was raised from {details['raised_from']}%, at which the leader would be someone "
            "whom the standard rule's winner has beaten by more than luck explains."
        )
    entrants, least_weight = int(workings.field.sum()), workings.options["least_weight"]
    best, least = int(details["best"]), least_percent(least_weight, entrants)
    if least == 100 and least_weight == "auto":
        return (
            f"Outcomes count for 100% here, because {entrants} ranked entrants are too few for good panels."
        )
    small = f" with {entrants} ranked entrants" if least_weight == "auto" and least > LOWEST_FLOOR else ""
    floor = f"the least that outcomes can count{small}"
    if best == least:
        return (
            f"{shares}. That is {floor}. Giving them more did no better at "
            "predicting each entrant's loss on a question from their other questions."
        )
    found = f"A weight of {best}% best predicted each entrant's loss on a question from their others"
    if best == round(100 * weight):
        return f"{shares}. {found}."
    size = f"{np.count_nonzero(workings.live):,} questions and {entrants:,} ranked entrants"
    rise = "stayed at the least" if least == round(100 * weight) else "rose only part of the way"
    return f"{shares}. {least}% is {floor}. {found}, but {size} are limited evidence, so the weight {rise}."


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
