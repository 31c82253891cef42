"""A tournament's link, its embedded board, its logo and its colour."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import escape
from django.views.decorators.http import require_http_methods

from ...core import limits
from ...core.http import full_url
from ...formats.base import pages_of
from ...models import Invitation
from ...people.access import Access, needs_invitation
from ...people.invitations import create_invitation, usable_invitations
from ...sharing.colours import USUAL_ACCENT
from ...sharing.logos import set_logo
from ...tournaments.settings import update_tournament
from ..forms.fields import remember_what_was_shown
from ..guards import host_page, posted, refusals_as_messages, refusals_into
from ..responses import show
from .stale import is_valid_and_fresh, unless_stale

FRAME = '<iframe src="{}" title="{}" width="100%" height="560" style="border: 0" loading="lazy"></iframe>'


class LookForm(forms.Form):
    accent = forms.CharField(
        label="Colour",
        widget=forms.ColorInput,
        help_text="It is made darker or lighter where that is needed to keep text readable.",
    )
    logo = forms.FileField(
        required=False,
        help_text=f"PNG, JPEG, WebP or GIF, up to {limits.LOGO_BYTES // limits.MEGABYTE} MB.",
        widget=forms.FileInput({"accept": ".png,.jpg,.jpeg,.webp,.gif"}),
    )
    without_logo = forms.BooleanField(label="Remove the logo", required=False)


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def share(request: HttpRequest, access: Access) -> HttpResponse:
    tournament = access.tournament
    if "invite" in request.POST:
        with refusals_as_messages(request):
            create_invitation(tournament, host=request.user)
        return redirect(request.path)
    form = LookForm(
        posted(request), request.FILES or None, initial={"accent": tournament.accent or USUAL_ACCENT}
    )
    remember_what_was_shown(form, "accent")
    if not tournament.logo_digest:
        del form.fields["without_logo"]
    if is_valid_and_fresh(form):
        values = form.cleaned_data
        with (
            refusals_into(form),
            unless_stale(request, tournament, lambda: tournament.logo_digest, "the logo"),
        ):
            if values["logo"] or values.get("without_logo"):
                set_logo(tournament, values["logo"] and values["logo"].read(), host=request.user)
            if "accent" in form.changed_data:
                accent = "" if values["accent"] == USUAL_ACCENT else values["accent"]
                update_tournament(tournament, host=request.user, accent=accent)
            messages.success(request, "Saved.", "saved")
            return redirect(request.path)
        tournament.refresh_from_db()
    pages, others = pages_of(tournament), []
    frame = _frame(request, pages.address("embed"), f"Leaderboard of {tournament.title}")
    for each in pages.more_embeds:
        path = pages.address(each.route)
        others.append((each.label, path, _frame(request, path, f"{each.label} in {tournament.title}")))
    context = {
        "other_frames": others,
        "needs_invitation": needs_invitation(tournament),
        "invitation": usable_invitations(tournament).filter(role=Invitation.Role.ENTRANT).first(),
    }
    return show(request, access, "console/share", form=form, frame=frame, **context)


def _frame(request: HttpRequest, path: str, title: str) -> str:
    return FRAME.format(escape(full_url(request, path)), escape(title))
