"""The presenter's page. The room reads it, so it shows a host no more than entrants may see."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from ...core.errors import Invalid, Unconfirmed
from ...live import presenting
from ...live.room import answer_count
from ...live.standings import leaders
from ...live.steps import (
    LONGEST_TIMER,
    Step,
    position_of,
    questions_to_come,
    scheduled_questions,
    skipped_questions,
)
from ...models import Entrant, Run, Tournament
from ...people.access import Access
from ...people.entrants import active_entrant_count, entrant_numbered, remove_entrant
from ...publishing.finish import may_finish
from ...walk_ins.joining import lock_door
from ...walk_ins.ways_in import way_in
from ..guards import host_page, refusals_as_messages
from ..questions.forms import ResolveForm
from ..responses import show, typed
from .scene import Scene, forget_scene

NAMES = 48  # the latest to join
REMOVED = "The host removed this entry during the live round."


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def present(request: HttpRequest, access: Access) -> HttpResponse:
    tournament = access.tournament
    if request.method == "POST":
        with refusals_as_messages(request):
            try:
                _act(request, tournament)
            except presenting.MovedOn as stale:
                messages.info(request, stale.message, stale.code)
        forget_scene(tournament.slug)
        return redirect(request.path)
    scene = Scene(tournament)
    return show(
        request,
        access,
        "live/presenter",
        scene=scene,
        is_poll="HX-Request" in request.headers,
        way=way_in(request, tournament),
        joined=active_entrant_count(tournament),
        timers=(presenting.SHORTEST_TIMER, LONGEST_TIMER),
        fixed_schedule=presenting.FIXED_SCHEDULE * (tournament.checkpoints > 1),
        **_of_the_step(scene),
    )


def _of_the_step(scene: Scene) -> dict[str, Any]:
    tournament, step = scene.tournament, scene.step
    if step == Step.LOBBY:
        latest = tournament.entrants.filter(status=Entrant.Status.ACTIVE).order_by("-number")[:NAMES]
        return {
            "names": list(latest)[::-1],
            "has_next": questions_to_come(tournament).exists(),
            "has_questions": tournament.questions.exists(),
        }
    if step == Step.BOARD:
        return {
            "leaders": leaders(tournament, scene.standings) if scene.standings else [],
            "has_next": questions_to_come(tournament).exists(),
        }
    if step == Step.END:
        return {
            "may_finish": may_finish(tournament),
            "finishing": tournament.runs.filter(kind=Run.Kind.FINISH).only("state").last(),
            "skipped": list(skipped_questions(tournament).only("tournament", "number", "title")[:NAMES]),
            "has_private": tournament.questions.filter(private=True, draft=False).exists(),
            "has_scheduled": scheduled_questions(tournament).exists(),
        }
    return {"answers": answer_count(scene.question) if scene.question else None}


def _act(request: HttpRequest, tournament: Tournament) -> None:
    host, at = request.user, typed(request, "at")
    if "outcome" in request.POST:
        _enter_outcome(request, tournament, at)
    elif "back" in request.POST:
        presenting.step_back(tournament, host=host, at=at, number=_number(request, "back"))
    elif "end" in request.POST:
        presenting.end_round(tournament, host=host, at=at)
    elif "door" in request.POST:
        lock_door(tournament, typed(request, "door") == "lock", host=host)
    elif "remove" in request.POST:
        remove_entrant(
            entrant_numbered(tournament, _number(request, "remove") or 0), host=host, reason=REMOVED
        )
        messages.success(request, "Removed. The console's list of entrants can let them back in.", "removed")
    else:
        presenting.step_forward(tournament, host=host, at=at, seconds=_number(request, "seconds"))


def _enter_outcome(request: HttpRequest, tournament: Tournament, at: str) -> None:
    position, text = position_of(tournament), typed(request, "outcome")
    if position.key != at or position.question is None:
        raise presenting.MovedOn
    form = ResolveForm(request.POST, question=position.question, keeps_earlier_moment=False)
    if form.has_error("outcome"):
        raise Invalid("bad_outcome", str(form.errors["outcome"][0]))
    confirmed = typed(request, "doubted") == text
    try:
        presenting.enter_outcome(
            tournament, form.cleaned_data["outcome"], host=request.user, at=at, confirmed=confirmed
        )
    except Unconfirmed as doubt:
        kept = request.POST.copy()
        kept["doubted"] = text  # it comes back with the form
        request.POST = kept  # type: ignore[assignment]
        raise Unconfirmed(
            doubt.code, f"{doubt.faults[0].message} If that is right, enter it again."
        ) from None


def _number(request: HttpRequest, name: str) -> int | None:
    try:
        return forms.IntegerField(required=False, min_value=0, max_value=10**9).clean(typed(request, name))
    except forms.ValidationError:
        raise Invalid("bad_number", "Give a whole number, or leave it empty.") from None
