from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Prefetch, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_POST

from ...core import limits
from ...models import Tournament, WebhookMessage
from ...notifications.webhooks.events import event_choices
from ...notifications.webhooks.hooks import add_webhook, delete_webhook, failing_messages, send_test
from ...notifications.webhooks.messages import is_chat
from ...notifications.webhooks.sending import due_messages
from ...people.access import Access
from ..guards import host_page, posted, refusals_as_messages, refusals_into
from ..responses import show

LISTED = 10


class WebhookForm(forms.Form):
    url = forms.CharField(
        label="Address",
        max_length=limits.URL_LENGTH,
        widget=forms.URLInput,
        help_text="For Slack, an incoming webhook's. For Discord, a channel's, "
        "from Integrations in its settings.",
    )

    def __init__(self, tournament: Tournament, data: Any) -> None:
        super().__init__(data)
        choices = event_choices(tournament)
        self.fields["events"] = forms.MultipleChoiceField(
            label="Tell it when", choices=choices, widget=forms.CheckboxSelectMultiple, initial=list(choices)
        )


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def webhooks(request: HttpRequest, access: Access) -> HttpResponse:
    tournament, form = access.tournament, WebhookForm(access.tournament, posted(request))
    if form.is_valid():
        with refusals_into(form):
            add_webhook(tournament, host=request.user, **form.cleaned_data)
            messages.success(request, "Added. Send it a test to see that it works.", "saved")
            return redirect(request.path)
    # One that holds up the rest comes first, however many have queued behind it.
    holding_up = Q(state=WebhookMessage.State.PENDING, attempts__gt=0)
    listed = WebhookMessage.objects.defer("data").annotate(holds_up=holding_up).order_by("-holds_up", "-id")
    latest = Prefetch("messages", listed[:LISTED], to_attr="latest")
    return show(
        request,
        access,
        "console/webhooks",
        form=form,
        hooks=[(each, is_chat(each)) for each in tournament.webhooks.prefetch_related(latest)],
        failing=failing_messages(tournament).count(),
        busy=due_messages().filter(webhook__tournament=tournament).exists(),
    )


@require_POST
@host_page
def test(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    with refusals_as_messages(request):
        send_test(get_object_or_404(access.tournament.webhooks, pk=pk), host=request.user)
        messages.success(request, "A test is on its way, with anything that had not arrived.")
    return redirect("competitions:webhooks", access.tournament.slug)


@require_POST
@host_page
def delete(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    with refusals_as_messages(request):
        delete_webhook(get_object_or_404(access.tournament.webhooks, pk=pk), host=request.user)
        messages.success(request, "That webhook is deleted.")
    return redirect("competitions:webhooks", access.tournament.slug)
