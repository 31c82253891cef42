"""“Finish”: one request that takes a tournament through its review, seal and publication."""

from dataclasses import dataclass
from datetime import timedelta
from typing import NoReturn

from django.utils import timezone

from scoring import registry

from ..core.errors import Conflict, Fault, Unconfirmed
from ..formats.base import format_of
from ..jobs.runs import come_back_at, finishing, keep_lease, queue_run, unfinished_run
from ..jobs.worker import perform_run
from ..models import Run, Tournament, User
from ..people.host_actions import ANY_STAGE, Stage, host_action
from .checklist import Checklist
from .publication import request_publication
from .reviews import keep_group, start_review
from .sealing import request_seal

STEPS = (Run.Kind.REVIEW, Run.Kind.SEAL, Run.Kind.PUBLISH)
PASSING = {"scoring_pending", "submissions_waiting"}  # obstacles that go by themselves
OURS = {"review_missing", "review_stale", "undecided_groups"}  # and those that the run clears
PAUSE = timedelta(milliseconds=200)

AT_STAKE = "A tournament with prizes or a lottery is reviewed, sealed and published one step at a time."
CORRECTING = "A correction is reviewed, sealed and published one step at a time."
PUBLISHES = "The result will be published, with any look-alike entrants kept. That cannot be undone."
KEPT = "The host chose “Finish”, which keeps every entrant."


@dataclass(frozen=True)
class FinishPlan:
    obstacles: list[Fault]  # why it would be refused now
    notes: list[Fault]  # what it would do about whatever has not ended

    def ask_to_confirm(self) -> NoReturn:
        _require_none(self.obstacles)
        faults = [*self.notes, Fault("tournament", "publishes", PUBLISHES)]
        message = " ".join(fault.message for fault in faults)
        raise Unconfirmed("needs_confirmation", f"{message} Confirm this to go ahead.", faults=faults)


def may_finish(tournament: Tournament) -> bool:
    """Whether it has no prizes and no lottery, so that nothing rests on a host's review."""
    return not any(tournament.prizes) and not registry.get(tournament.mechanism).lottery


def plan_finish(tournament: Tournament) -> FinishPlan:
    """What to show a host before `request_finish`. It can show how private questions ended."""
    if barred := _barred(tournament):
        return FinishPlan(barred, [])
    if tournament.stage != Stage.RUNNING:
        return FinishPlan([], [])
    winding_up = format_of(tournament).winding_up()
    return FinishPlan(list(winding_up.obstacles()), list(winding_up.notes()))


def request_finish(tournament: Tournament, *, host: User) -> Run:
    """End all forecasting, as `plan_finish` says, and queue the run that publishes the result.

    A second request gets the same run, even once that has published.
    """
    with host_action(tournament, by=host, action="finish", stages=ANY_STAGE) as entry:
        last = tournament.runs.filter(kind=Run.Kind.FINISH).last()
        if last and (last.unfinished or tournament.stage == Stage.PUBLISHED):
            entry.action = ""
            return last
        if tournament.stage == Stage.PUBLISHED:
            raise Conflict("wrong_stage", "The result is already published.")
        plan = plan_finish(tournament)
        _require_none(plan.obstacles)
        entry.reason = " ".join(note.message for note in plan.notes)
        if tournament.stage == Stage.RUNNING:
            format_of(tournament).winding_up().carry_out(host)
        return queue_run(Run.Kind.FINISH, tournament)


def finish_tournament(run: Run) -> None:
    """Do each step that is left. It keeps no state of its own, so after a restart it simply goes on."""
    tournament = run.tournament
    assert tournament
    while True:
        with host_action(tournament, by=None, action="", stages=ANY_STAGE):
            if tournament.stage == Stage.PUBLISHED:
                break
            step = _next_step(tournament, run)
        if step:
            keep_lease(run, (STEPS.index(Run.Kind(step.kind)) + 1) / (len(STEPS) + 1))
            perform_run(step.pk)  # unless another worker has it
            step.refresh_from_db(fields=["state"])
        if step is None or step.unfinished:
            return come_back_at(run, timezone.now() + PAUSE)
    with finishing(run):
        pass


def _next_step(tournament: Tournament, run: Run) -> Run | None:
    """The run of the step that comes next, queued if need be. None while that must wait for other work."""
    _require_none(_barred(tournament))
    last = tournament.runs.filter(kind__in=STEPS, pk__gt=run.pk).order_by("id").last()
    if last and last.state == Run.State.FAILED:
        raise Conflict("step_failed", last.error)
    for kind in STEPS:
        if begun := unfinished_run(tournament, kind):
            return begun
    if tournament.stage == Stage.SEALED:
        return request_publication(tournament, host=None)
    checklist = Checklist(tournament)
    _require_none([each for each in checklist.obstacles if each.code not in PASSING | OURS])
    if any(each.code in PASSING for each in checklist.obstacles):
        return None
    if checklist.review_state != "current":
        return start_review(tournament, host=None)
    for group in checklist.groups[: checklist.undecided]:
        keep_group(tournament, group.key, host=None, reason=KEPT)
    return request_seal(tournament, host=None)


def _barred(tournament: Tournament) -> list[Fault]:
    if not may_finish(tournament):
        return [Fault("tournament", "prizes_or_lottery", AT_STAKE)]
    if tournament.stage == Stage.CORRECTING or (tournament.stage == Stage.SEALED and tournament.published_at):
        return [Fault("tournament", "wrong_stage", CORRECTING)]
    return []


def _require_none(faults: list[Fault]) -> None:
    if faults:
        raise Conflict(faults[0].code, " ".join(fault.message for fault in faults), faults=faults)
