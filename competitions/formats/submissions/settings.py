"""The settings that a test set allows, and those that only a test set has."""

from collections.abc import Collection
from typing import Any

from competitions.core.errors import Conflict, Invalid
from competitions.models import TestSet, Tournament, User
from competitions.tournaments.amendments import apply_changes, check_fields
from competitions.tournaments.closes import require_future
from scoring import metrics
from scoring.learners import LEARNERS
from scoring.options import rule_of

from ..capacity import require_capacity
from .deadline import extend_deadline
from .solutions import check_scorable, has_solution, solution_of

SCORING_RULES = frozenset({"metric", "finals", "secret_targets", "targets_in_rounds"})
OWN_DEFAULTS = {
    name: getattr(TestSet(), name)
    for name in ("daily_submissions", "late_submissions", *sorted(SCORING_RULES))
}


def save_own_settings(tournament: Tournament, values: dict[str, Any]) -> dict[str, list[Any]]:
    test_set = getattr(tournament, "test_set", None) or TestSet(tournament=tournament)
    changes = apply_changes(test_set, {name: values[name] for name in OWN_DEFAULTS if name in values})
    if "metric" in changes and tournament.baselines.exists():
        message = "The baselines were read under the present metric. Delete them before you change it."
        raise Conflict("has_baselines", message, item="metric")
    check_fields(test_set)
    if test_set.metric not in (known := metrics.all_metrics()):
        raise Invalid("bad_option", f"Choose the metric: one of {', '.join(known)}.", item="metric")
    if test_set.metric != metrics.BRIER and tournament.mechanism != "standard":
        message = (
            f"Under {test_set.ranked_by.title} the mechanism is Standard. The others need the Brier score."
        )
        raise Invalid("bad_option", message, item="mechanism")
    if "metric" in changes:
        test_set.solution = None  # each metric reads a file in its own way
    if test_set.finals > 1 and tournament.mechanism != "standard":
        raise Invalid("bad_option", "Any mechanism but Standard allows one final.", item="finals")
    if test_set.secret_targets and test_set.targets_in_rounds:
        message = "Targets that are released in rounds cannot stay secret. Choose one or the other."
        raise Invalid("bad_option", message, item="secret_targets")
    test_set.save()
    if "finals" in changes:
        require_capacity(tournament)
    return changes


def check_settings(tournament: Tournament) -> None:
    if tournament.closes_at is None:
        raise Invalid("close_required", "A test set needs a deadline.", item="closes_at")
    if tournament.checkpoints > 1:
        raise Invalid("bad_option", "A test set has no checkpoints.", item="checkpoints")
    if tournament.crowd != Tournament.Crowd.RESOLVED:
        raise Invalid("bad_option", "A test set shows no crowd.", item="crowd")
    if tournament.allow_proposals:
        raise Invalid("bad_option", "A test set has no questions to propose.", item="allow_proposals")
    if rule_of(tournament.options) == "log":
        message = "The log rule is for questions. For a test set, choose the metric log_loss."
        raise Invalid("bad_option", message, item="rule")
    if LEARNERS[tournament.options["learner"]].fitted:
        message = "That learner fits a regression for each row, which is too slow for a test set."
        raise Invalid("bad_option", message, item="learner")


def follow_settings(tournament: Tournament, before: Tournament, changed: Collection[str], host: User) -> None:
    if ("options" in changed or "mechanism" in changed) and has_solution(tournament):
        check_scorable(tournament, solution_of(tournament))
    if "closes_at" in changed:
        if before.closes_at and before.is_past_deadline:
            extend_deadline(tournament, before.closes_at, host=host)
        require_future(tournament.closes_at)
