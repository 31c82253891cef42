from contextlib import nullcontext

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_http_methods, require_POST

from ...core.conf import setting
from ...core.costly_work import READING_FILES
from ...formats.base import pages_of
from ...models import Invitation
from ...notifications.mail.invitations import send_invitations
from ...notifications.mail.trouble import mail_trouble
from ...people.access import Access
from ...people.invitations import (
    create_invitation,
    observers_of,
    remove_host,
    remove_observer,
    revoke_invitation,
    usable_invitations,
)
from ...slices.assigning import set_groups
from ...slices.lists import groups_of_invitees
from ..forms.entry import InvitationForm
from ..guards import host_page, posted, refusals_as_messages, refusals_into
from ..responses import show
from .groups import report_groups


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def invitations(request: HttpRequest, access: Access) -> HttpResponse:
    tournament = access.tournament
    form = InvitationForm(posted(request), request.FILES or None)
    if not pages_of(tournament).observers_route:
        roles = [each for each in Invitation.Role.choices if each[0] != Invitation.Role.OBSERVER]
        form.fields["role"].choices = roles  # type: ignore[attr-defined]
    if not setting("SEND_MAIL"):
        del form.fields["addresses"], form.fields["roster"]
    elif tournament.groups or tournament.group_label:
        form.fields["addresses"].help_text += f" A column headed “{tournament.group_word}” sets their groups."
    with READING_FILES.admit(insisting=True) if request.FILES else nullcontext():
        is_valid = form.is_valid()
    if is_valid:
        addresses = form.cleaned_data.pop("addresses", []) + form.cleaned_data.pop("roster", [])
        with refusals_into(form):
            for_entrants = form.cleaned_data["role"] == Invitation.Role.ENTRANT
            grouped = groups_of_invitees(tournament, form.lists) if for_entrants else []
            with transaction.atomic():
                invitation = create_invitation(tournament, host=request.user, **form.cleaned_data)
                count = send_invitations(invitation, addresses, host=request.user) if addresses else 0
                if grouped:
                    report_groups(request, set_groups(tournament, grouped, host=request.user))
            mailed = f", and is being e-mailed to {count:,} address{pluralize(count, 'es')}."
            messages.success(request, "The link is ready" + (mailed if count else " to copy."))
            return redirect(request.path)
    hosts = tournament.hosts.filter(active=True).select_related("user__brierpatch_profile").order_by("id")
    return show(
        request,
        access,
        "console/invitations",
        form=form,
        invitations=usable_invitations(tournament),
        hosts=hosts,
        observers=observers_of(tournament),
        mail_trouble=mail_trouble(tournament),
    )


@require_POST
@host_page
def revoke(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    revoke_invitation(get_object_or_404(access.tournament.invitations, pk=pk), host=request.user)
    messages.success(request, "That link no longer works.")
    return redirect("competitions:invitations", access.tournament.slug)


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def dismiss_host(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    leaving = get_object_or_404(access.tournament.hosts, pk=pk, active=True)
    if "confirmed" not in request.POST:
        return show(request, access, "console/remove_host", leaving=leaving)
    with refusals_as_messages(request):
        remove_host(leaving, host=request.user)
        messages.success(request, "Removed that host, and revoked any unused co-host links.")
        if leaving.user == request.user:
            return redirect("competitions:home")
    return redirect("competitions:invitations", access.tournament.slug)


@require_POST
@host_page
def dismiss_observer(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    remove_observer(get_object_or_404(access.tournament.hosts, pk=pk, active=False), host=request.user)
    messages.success(request, "Removed that observer.")
    return redirect("competitions:invitations", access.tournament.slug)
