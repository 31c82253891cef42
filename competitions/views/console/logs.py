"""Runs and the audit log."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from ...models import Run
from ...notifications.mail.trouble import mail_trouble
from ...people.access import Access
from ...tournaments.failed_runs import retry_run
from ..guards import host_page, refusals_as_messages
from ..responses import paged, show


@require_safe
@host_page
def runs(request: HttpRequest, access: Access) -> HttpResponse:
    # Mail, webhooks and the crowd take many small runs, which would bury the rest.
    listed = access.tournament.runs.exclude(
        kind__in=[Run.Kind.MAIL, Run.Kind.WEBHOOK, Run.Kind.CROWD], error=""
    )
    page = paged(request, listed.defer("arguments", "result").order_by("-id"))
    busy = any(run.unfinished for run in page)
    return show(
        request, access, "console/runs", page=page, busy=busy, mail_trouble=mail_trouble(access.tournament)
    )


@require_POST
@host_page
def retry(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    with refusals_as_messages(request):
        retry_run(access.tournament, get_object_or_404(access.tournament.runs, pk=pk), host=request.user)
        messages.success(request, "Queued again.")
    return redirect("competitions:runs", access.tournament.slug)


@require_safe
@host_page
def audit_log(request: HttpRequest, access: Access) -> HttpResponse:
    entries = access.tournament.audit_log.select_related("host__brierpatch_profile")
    return show(request, access, "console/audit_log", page=paged(request, entries))
