"""The page on which a walk-in moves their entry into an account, or erases it."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from ...formats.routes import require_format
from ...people.access import access_to_join, why_outside
from ...walk_ins.cookies import browser_digest, forget_secret
from ...walk_ins.keeping import erase_walk_in, keep_walk_in, why_not_keep
from ..forms.series import offer_linking, record_linking
from ..guards import page, posted, refusals_into
from ..responses import show


@require_http_methods(["GET", "HEAD", "POST"])
@page
def keep(request: HttpRequest, slug: str, route_format: str) -> HttpResponse:
    """Signing in takes nothing over unasked, since the browser may be shared."""
    access = access_to_join(slug, request.user, browser_digest(request))
    tournament, form = access.tournament, forms.Form(posted(request))
    require_format(tournament, route_format)
    if access.held_walk_in is None:
        if not access.sees_tournament:
            raise why_outside(access)
        messages.info(request, "This browser holds no entry without an account here.", "no-walk-in")
        return redirect(tournament)
    if "erase" in request.POST:
        erase_walk_in(tournament, access.browser_digest)
        messages.success(request, "Your nickname and notes are erased.", "erased")
        forget_secret(response := redirect("competitions:home"), tournament)
        return response
    linking = offer_linking(form, tournament)
    if request.user.is_authenticated and form.is_valid():
        with refusals_into(form):
            entrant = keep_walk_in(tournament, access.browser_digest, request.user)
            record_linking(request, tournament)
            messages.success(request, f"The entry “{entrant.name}” is now in your account.", "kept")
            forget_secret(response := redirect("competitions:live", slug), tournament)
            return response
    refusal = why_not_keep(access) if request.user.is_authenticated else None
    return show(request, access, "live/keep", form=form, linking=linking, refusal=refusal)
