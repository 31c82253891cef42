"""The phone in a live round: its page, the step that its script asks for, and saving its answer."""

import json
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_safe

from scoring.grid import Kept

from ...core.arrival import arrival_of
from ...core.errors import Conflict, Invalid, Refusal
from ...core.kept_values import take_values
from ...formats.questions.forecasts.standing import latest_forecasts
from ...formats.questions.forecasts.taking import submit_forecasts
from ...formats.questions.status import in_time, seen_question
from ...live.steps import Step
from ...models import Forecast, Question, Tournament
from ...people.access import Access
from ..guards import entrant_or_walk_in_page, tournament_page
from ..questions.answers import SHOWN, FormItem
from ..questions.inputs import inputs_for
from ..responses import show
from .joining import come_in
from .pictures import said
from .scene import Scene, recent_scene

TOO_LATE = "Not saved, because the question had closed."


@require_http_methods(["GET", "HEAD", "POST"])
@tournament_page
def live(request: HttpRequest, access: Access) -> HttpResponse:
    if access.entrant is None or "name" in request.POST:
        return come_in(request, access)
    if not access.is_member:  # the overview says why
        return redirect(access.tournament)
    return _phone(request, access)


@require_safe
@transaction.non_atomic_requests
def step(request: HttpRequest, slug: str, route_format: str) -> HttpResponseBase:
    """What every phone asks every second or so. It reads no session, unless a members-only round has news."""
    scene = recent_scene(slug)
    if scene is None:
        raise Http404("No such tournament.")
    version, content = scene.for_phones
    headers = {"Cache-Control": "no-store", "Seconds-Left": _seconds_left(scene)}
    if request.GET.get("seen") == version:
        # Not a 204, after which waitress closes the connection, so that each poll would need a new one.
        return HttpResponse(content_type="text/plain", headers=headers)
    news = HttpResponse(content, content_type="application/json", headers=headers)
    if scene.tournament.visibility == Tournament.Visibility.MEMBERS:
        return tournament_page(lambda request, access: news)(request, slug=slug)
    return news


@require_http_methods(["GET", "HEAD", "POST"])
@entrant_or_walk_in_page
def forecast(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    """Save the answer to one question, or say what is saved. The script is answered in JSON."""
    question = seen_question(access, number=number).question
    saved, item, refusal = _saved(access, question), None, None
    units = saved.units if saved else None
    if request.method == "POST":
        item = _posted_item(request.POST.dict(), question, saved)
        try:
            units = _save(request, access, item)
        except Refusal as error:
            refusal = error
    if request.headers.get("Accept") == "application/json":
        own = _own(question, units)
        if item and refusal:
            own |= {"error": refusal.message, "texts": item.texts, "shown": item.shown}
        return JsonResponse(own, headers={"Cache-Control": "no-store"})
    if item and refusal and refusal.code != "closed":
        item.error = refusal.message
        return _phone(request, access, item)
    if refusal:
        messages.error(request, refusal.message, refusal.code)
    return redirect("competitions:live", access.tournament.slug)


def _phone(request: HttpRequest, access: Access, refused: FormItem | None = None) -> HttpResponse:
    scene = recent_scene(access.tournament.slug)
    if scene is None or access.entrant is None:
        raise Http404("No such tournament.")
    question = scene.question
    saved = _saved(access, question) if question else None
    own = _own(question, saved.units if saved else None) if question else None
    item = None
    if question and scene.step == Step.OPEN:
        kept = take_values(request, scene.about["ownUrl"]) or {}  # as when they had been signed out
        if refused and refused.question == question:
            item = refused
        elif kept.get("entrant") == [str(access.entrant.number)]:
            item = _posted_item({name: each[0] for name, each in kept.items()}, question, saved)
        else:
            item = FormItem.fresh(question, saved)
    place, gain = scene.standings.of(access.entrant.number) if scene.standings else (0, 0)
    start = scene.about | {
        "version": scene.for_phones[0],
        "own": own,
        "entrant": access.entrant.number,
        "secondsLeft": _seconds_left(scene),
        "csrfHeader": settings.CSRF_HEADER_NAME.removeprefix("HTTP_").replace("_", "-"),
    }
    return show(
        request,
        access,
        "live/phone",
        scene=scene,
        item=item,
        own=own,
        place=place,
        gain=gain,
        start=json.dumps(start),
    )


def _saved(access: Access, question: Question) -> Forecast | None:
    return latest_forecasts(access.entrant, [question]).get(question.pk) if access.entrant else None


def _posted_item(values: dict[str, Any], question: Question, saved: Forecast | None) -> FormItem:
    """Save always saves here. The phone shows no note or reasoning, so those that are saved stay."""
    item = FormItem.posted(question, saved, {f"{SHOWN}{question.number}": ""} | values)
    item.note, item.reasoning = (saved.note, saved.reasoning_text) if saved else ("", "")
    item.retyped = True
    return item


def _save(request: HttpRequest, access: Access, item: FormItem) -> Kept:
    tournament, arrived_at = access.tournament, arrival_of(request)
    answer = item.answer() if any(item.texts) else None
    if answer is None:
        if not in_time(item.question, tournament, arrived_at):
            raise Conflict("closed", TOO_LATE)
        raise Invalid("bad_value", item.error or "Give your answer first.")
    accepted = submit_forecasts(
        tournament, access.entrant, [answer], arrived_at=arrived_at, skip_late=True, author=request.user
    )
    if accepted.late:
        raise Conflict("closed", TOO_LATE)
    return answer.units


def _own(question: Question, units: Kept | None) -> dict[str, Any]:
    """The saved answer: in words, and as its boxes show it."""
    if units is None:
        return {"question": question.number, "said": None, "saved": None}
    shape = question.shape
    return {"question": question.number, "said": said(shape, units), "saved": inputs_for(shape).texts(units)}


def _seconds_left(scene: Scene) -> str:
    left = scene.position.seconds_left
    return "" if left is None else str(left)
