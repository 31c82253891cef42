"""What hosts can write to entrants."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_http_methods, require_POST

from ...core import limits
from ...core.conf import setting
from ...notifications.mail.announcements import Announcement, send_announcement
from ...notifications.mail.readers import reach_of
from ...notifications.mail.trouble import mail_trouble
from ...people.access import Access
from ...publishing.notices import mail_imported_results, still_to_be_mailed
from ...tables.problems import counted
from ..forms.fields import TextBox
from ..guards import host_page, posted, refusals_as_messages, refusals_into
from ..responses import show

LISTED = 10


class AnnouncementForm(forms.Form):
    subject = forms.CharField(max_length=200)
    text = TextBox(
        label="Message", rows=8, max_length=limits.TEXT_LENGTH, help_text="It is sent as plain text."
    )


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def announce(request: HttpRequest, access: Access) -> HttpResponse:
    tournament, form = access.tournament, AnnouncementForm(posted(request))
    if form.is_valid():
        with refusals_into(form):
            count = send_announcement(tournament, host=request.user, **form.cleaned_data)
            people = f"{count:,} {pluralize(count, 'person,people')}"
            messages.success(request, f"Your announcement is on its way to {people}.", "saved")
            return redirect(request.path)
    return show(
        request,
        access,
        "console/mail",
        form=form,
        sends_mail=setting("SEND_MAIL"),
        reach=reach_of(tournament),
        sent=tournament.notices.filter(kind=Announcement.name).order_by("-id")[:LISTED],
        unmailed=still_to_be_mailed(tournament).count(),
        mail_trouble=mail_trouble(tournament),
    )


@require_POST
@host_page
def mail_results(request: HttpRequest, access: Access) -> HttpResponse:
    with refusals_as_messages(request):
        count = mail_imported_results(access.tournament, host=request.user)
        messages.success(
            request, f"The result is on its way to {counted(count, 'imported entrant')}.", "saved"
        )
    return redirect("competitions:announce", access.tournament.slug)
