"""An account's named bots."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from ..core import limits
from ..core.kept_values import refilled
from ..formats.base import pages_of
from ..formats.questions.main_entries import choice_is_open, choose_main_entry
from ..models import Entrant, User
from ..people.access import MEMBER_STATUSES
from ..people.bots import create_bot, delete_bot, is_unranked_spare
from ..people.entrants import entry_as_told, own_entries
from .guards import account_page, posted, refusals_as_messages, refusals_into
from .responses import typed
from .tokens import create_once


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
        "form": refilled(request, form),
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


def _entry(entrant: Entrant) -> dict[str, Any]:
    spare = entrant.status in MEMBER_STATUSES and is_unranked_spare(entrant)
    return entry_as_told(entrant) | {
        "status": entrant.status,
        "route": pages_of(entrant.tournament).entry_route,
        "spare": spare,
        "guest": entrant.status in MEMBER_STATUSES and entrant.is_bot and not entrant.tournament.bots_can_win,
        "can_be_chosen": spare and choice_is_open(entrant.tournament),
    }
