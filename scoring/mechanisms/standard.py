"""Standard scoring (Simple Max): mean loss against the outcomes."""

from __future__ import annotations

from collections.abc import Iterator, Set
from typing import TYPE_CHECKING, Any

from ..errors import BadOption
from ..grid import LOSS_SCALE
from ..lines import Facts, Forecasts, Line
from ..mechanism import Mechanism, Tally
from ..options import MIN_COVERAGE, MISSED_RULE, RULE, Options, rule_of

if TYPE_CHECKING:
    from ..kernels.loaded import LoadedSheet

LOG_WORDING = {
    "summary": "The lowest mean log loss against the outcomes wins.",
    "meaning": "The score is the average log loss, which grows as less chance was given to what happened.",
    "score_label": "Mean log loss",
}


def check_kinds(options: Options, kinds: Set[str]) -> None:
    if options["rule"] == "log" and (unserved := sorted(kinds - {"binary", "choice"})):
        raise BadOption(
            "rule",
            f"The log rule cannot score {' or '.join(unserved)} questions, only yes/no and choice ones. "
            "The rule brier scores every kind.",
        )


def compute(loaded: LoadedSheet, options: Options) -> Tally:
    losses = loaded.outcome_losses(options["missed"], options["rule"])
    scores = losses.totals / (max(loaded.questions, 1) * loaded.loss_scale)
    return Tally(losses.totals, scores, details={"charges": losses.charges})


def question_losses(loaded: LoadedSheet, options: Options) -> Iterator[Any]:
    return loaded.by_question(loaded.charge_outcomes(options["missed"], options["rule"]))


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
    options=(MISSED_RULE, MIN_COVERAGE, RULE),
    scores_guests=True,
    takes_checkpoints=True,
    copying_pays=False,
    compute=compute,
    explain=explain,
    check_kinds=check_kinds,
    question_losses=question_losses,
    wording=lambda options: LOG_WORDING if rule_of(options) == "log" else {},
)
