"""How a room gets in: by a short code, and then with a nickname."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_safe

from ...core import limits
from ...core.errors import Forbidden
from ...formats.questions.forecasts.unsaved_answers import unsaved_answers_of
from ...people.access import Access
from ...walk_ins.codes import tournament_with_code
from ...walk_ins.cookies import digest_of, give_secret, secret_of
from ...walk_ins.joining import walk_in
from ..entry import FROM_LIVE
from ..guards import page, posted, refusals_into
from ..responses import show


class NicknameForm(forms.Form):
    name = forms.CharField(
        label="Your nickname",
        max_length=limits.NICKNAME_LENGTH,
        help_text="Everyone can see it.",
        widget=forms.TextInput({"autofocus": True, "autocomplete": "nickname", "enterkeyhint": "go"}),
    )


@require_safe
@page
def by_code(request: HttpRequest, code: str = "") -> HttpResponse:
    """The short address, which the front page's box also leads to."""
    typed = code or request.GET.get("code", "")
    try:
        tournament = tournament_with_code(typed)
    except Http404 as error:
        messages.error(request, str(error), "unknown-code")
        return redirect(reverse("competitions:home", query={"code": typed[:20]}))
    return redirect("competitions:live", tournament.slug)


def come_in(request: HttpRequest, access: Access) -> HttpResponse:
    """The live page's answer to one who has no entry, and to a posted nickname."""
    tournament = access.tournament
    if access.entrant:  # a second tap, or a stale tab
        return redirect(request.path)
    if access.is_host or access.is_observer:
        raise Forbidden(
            "is_host", "Hosts and observers see too much to play. Try it on a phone that is signed out."
        )
    if request.user.is_authenticated or not tournament.walk_ins:
        request.session[FROM_LIVE] = tournament.slug
        return redirect("competitions:join", tournament.slug)
    form, secret = NicknameForm(posted(request)), secret_of(request)
    response: HttpResponse | None = None
    if form.is_valid():
        with refusals_into(form):
            walk_in(tournament, form.cleaned_data["name"], digest_of(secret))
            answered_first = unsaved_answers_of(tournament, request.session, request.user)
            response = redirect(f"competitions:{'forecast' if answered_first else 'live'}", tournament.slug)
    response = response or show(request, access, "live/nickname", form=form)
    # The form comes with the secret too, so that a second tap, or one whose answer was lost, finds the entry.
    give_secret(response, tournament, secret)
    return response
