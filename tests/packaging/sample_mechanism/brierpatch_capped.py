"""Standard scoring, with a limit on what one question can cost."""

from scoring.grid import LOSS_SCALE
from scoring.mechanism import Mechanism, Tally
from scoring.options import MIN_COVERAGE, MISSED_RULE, Option, parse_share
from scoring.workings import Line

CAP = Option("cap", "Cap", "The most that one question can cost.", 0.5, parse_share)


def compute(loaded, options):
    totals = loaded.zero_totals()
    for losses, _ in loaded.charge_outcomes(options["missed"]):
        totals += losses.clamp(max=round(options["cap"] * LOSS_SCALE)).sum(0)
    totals = totals.cpu().numpy()
    charges = loaded.outcome_losses(options["missed"]).charges  # what each missed question costs
    return Tally(totals, totals / (max(loaded.questions, 1) * LOSS_SCALE), details={"charges": charges})


def explain(workings, column, forecasts):
    outcomes = workings.by_question(workings.outcomes)
    losses = [
        min(loss / LOSS_SCALE, workings.options["cap"]) for loss in workings.charged(forecasts, outcomes)
    ]
    return [Line(outcome, loss, loss / len(losses)) for outcome, loss in zip(outcomes, losses, strict=True)]


MECHANISM = Mechanism(
    name="capped",
    title="Capped",
    summary="Standard scoring with a limit on each question's loss.",
    strength="One disaster does not end an entrant's tournament.",
    weakness="It pays to exaggerate.",
    score_label="Mean capped loss",
    options=(MISSED_RULE, MIN_COVERAGE, CAP),
    compute=compute,
    explain=explain,
)
