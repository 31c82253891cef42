"""An account's named bots."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import F, Q, Window
from django.db.models.functions import RowNumber
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from scoring.cutoffs import counts

from ..core import limits
from ..core.errors import Forbidden
from ..formats.questions.forecasts.standing import latest_forecasts
from ..formats.questions.main_entries import choice_is_open, choose_main_entry
from ..formats.questions.status import UNOPENED, SeenQuestion, Status, see, visible_questions
from ..models import Entrant, Forecast, User
from ..people.access import MEMBER_STATUSES, Access
from ..people.bots import create_bot, delete_bot, is_unranked_spare
from ..people.entrants import entry_as_told, own_entries
from .guards import account_page, posted, refusals_as_messages, refusals_into, sign_in, tournament_page
from .responses import paged, show, typed
from .tokens import create_once

QUESTIONS_A_PAGE = 20
COMMENTS_SHOWN = 3  # the latest on each question, since one can run to many pages


class BotForm(forms.Form):
    name = forms.CharField(
        label="The bot's name",
        max_length=limits.NAME_LENGTH,
        help_text="It is shown on leaderboards. Give an existing bot's name to make another token for it.",
    )


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@account_page
def bots(request: HttpRequest) -> HttpResponse:
    owner: User = request.user
    form, secret = BotForm(posted(request)), ""
    if form.is_valid():
        with refusals_into(form), transaction.atomic():
            bot = create_bot(owner, form.cleaned_data["name"])
            secret, form = create_once(request, bot.name, bot), BotForm()
    with_bots = own_entries(owner).filter(Q(is_bot=True) | Q(comments__isnull=False)).values("tournament")
    context = {
        "form": form,
        "secret": secret,
        "bots": owner.brierpatch_bots.prefetch_related("tokens", "entries"),
        "entries": [_entry(each) for each in own_entries(owner).filter(tournament__in=with_bots)],
    }
    return render(request, "competitions/account/bots.html", context)


@require_POST
@account_page
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    owner: User = request.user
    with refusals_as_messages(request):
        delete_bot(get_object_or_404(owner.brierpatch_bots, pk=pk))
        messages.success(request, "That bot is deleted, and its tokens no longer work.")
    return redirect("competitions:bots")


@require_POST
@account_page
def rank(request: HttpRequest) -> HttpResponse:
    wanted = typed(request, "entry")
    with refusals_as_messages(request):
        for entrant in own_entries(request.user).filter(status=Entrant.Status.ACTIVE, user=request.user.pk):
            if f"{entrant.tournament.slug}/{entrant.number}" == wanted:
                choose_main_entry(entrant)
                messages.success(request, f"{entrant.name} is now your ranked entry.")
    return redirect("competitions:bots")


@require_safe
@tournament_page
def forecasts(request: HttpRequest, access: Access, entrant: int) -> HttpResponseBase:
    """What one of the reader's own entries has sent, with the open questions first."""
    if not request.user.is_authenticated:
        return sign_in(request)
    entry = own_entries(request.user).filter(tournament=access.tournament, number=entrant).first()
    if entry is None:
        raise Forbidden("forbidden", "Only its owner can read an entry's forecasts here.")
    every = (see(access, each) for each in visible_questions(access).defer("description"))
    opened = [seen for seen in every if seen.status not in UNOPENED]
    page = paged(request, sorted(opened, key=lambda seen: seen.status != Status.OPEN), QUESTIONS_A_PAGE)
    questions = [seen.question for seen in page]
    latest = latest_forecasts(entry, questions)
    comments = entry.comments.filter(question__in=questions).alias(
        age=Window(RowNumber(), partition_by="question", order_by=F("id").desc())
    )
    shown, rows = list(comments.filter(age__lte=COMMENTS_SHOWN).order_by("-id")), []
    for seen in page:
        forecast = latest.get(seen.question.pk)
        is_late = forecast and _came_too_late(forecast, seen, access.tournament.checkpoints)
        rows.append(
            (seen, forecast, is_late, [each for each in shown if each.question_id == seen.question.pk])
        )
    return show(request, access, "entry_forecasts", entrant=entry, page=page, rows=rows)


def _came_too_late(forecast: Forecast, seen: SeenQuestion, checkpoints: int) -> bool:
    if seen.resolution is None or seen.resolution.annulled:
        return False
    moments = seen.question.schedule(checkpoints).live(seen.resolution.cutoff)
    return not any(counts(forecast.made_at, moment) for moment in moments)


def _entry(entrant: Entrant) -> dict[str, Any]:
    spare = entrant.status in MEMBER_STATUSES and is_unranked_spare(entrant)
    return entry_as_told(entrant) | {
        "status": entrant.status,
        "has_questions": not entrant.tournament.is_test_set,
        "spare": spare,
        "guest": entrant.status in MEMBER_STATUSES and entrant.is_bot and not entrant.tournament.bots_can_win,
        "can_be_chosen": spare and choice_is_open(entrant.tournament),
    }
