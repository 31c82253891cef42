"""Standard scoring (Simple Max): mean loss against the outcomes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..grid import LOSS_SCALE
from ..lines import Facts, Forecasts, Line
from ..mechanism import Mechanism, Tally
from ..options import MIN_COVERAGE, MISSED_RULE, Options

if TYPE_CHECKING:
    from ..kernels.loaded import LoadedSheet


def compute(loaded: LoadedSheet, options: Options) -> Tally:
    losses = loaded.outcome_losses(options["missed"])
    scores = losses.totals / (max(loaded.questions, 1) * loaded.loss_scale)
    return Tally(losses.totals, scores, details={"charges": losses.charges})


def question_losses(loaded: LoadedSheet, options: Options) -> Iterator[Any]:
    return loaded.by_question(loaded.charge_outcomes(options["missed"]))


def explain(workings: Facts, column: int, forecasts: Forecasts) -> list[Line]:
    outcomes = workings.by_question(workings.outcomes)
    return [
        Line(outcome, loss / LOSS_SCALE, loss / (workings.questions * LOSS_SCALE))
        for outcome, loss in zip(outcomes, workings.charged(forecasts, outcomes), strict=True)
    ]


MECHANISM = Mechanism(
    name="standard",
    title="Standard",
    summary="The lowest mean squared error against the outcomes (the Brier score) wins.",
    meaning="The score is how far forecasts were from what happened, on average.",
    strength="Everyone understands it, and nobody's forecasts can change another's score on a question "
    "that they answered.",
    weakness="In a large field the winner is usually bold and lucky, so it pays to exaggerate.",
    score_label="Mean loss",
    options=(MISSED_RULE, MIN_COVERAGE),
    scores_guests=True,
    takes_checkpoints=True,
    copying_pays=False,
    compute=compute,
    explain=explain,
    question_losses=question_losses,
)
