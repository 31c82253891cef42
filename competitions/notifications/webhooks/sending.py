"""Webhooks as a way to send: signed, in order, and with one run at a time for each webhook."""

import json
from collections.abc import Sequence
from datetime import timedelta
from itertools import takewhile

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from standardwebhooks import Webhook as Signer

from competitions.core.locks import lock_row
from competitions.core.outages import failing_alone
from competitions.jobs.outbox import Outbox
from competitions.jobs.runs import finishing, queue_run
from competitions.models import Run, Webhook, WebhookMessage

from .events import EVENTS
from .messages import body_of, is_chat
from .posting import Gone, post

State = WebhookMessage.State


class WebhookOutbox(Outbox[WebhookMessage]):
    model = WebhookMessage
    queue = "webhook"
    in_order = True
    most_tries = 8  # over about eight hours
    retried_for = timedelta(days=1)  # or the queue of a dead receiver would only grow
    kept_for = timedelta(days=7)

    def take(self, due: QuerySet[WebhookMessage]) -> list[WebhookMessage]:
        """The next message or, for a chat, the next several of one event."""
        due = due.filter(webhook__gone=False).select_related("webhook__tournament")
        if first := due.first():
            _discard_outdated(first.webhook)
        messages = list(due if first and is_chat(first.webhook) else due[:1])
        return list(takewhile(lambda each: each.event == messages[0].event, messages))

    def send(self, messages: Sequence[WebhookMessage]) -> None:
        webhook, message_id, now = messages[0].webhook, f"msg_{messages[0].message_id.hex}", timezone.now()
        body = json.dumps(body_of(webhook, messages)).encode()
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "Brierpatch",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Signer(webhook.secret).sign(message_id, now, body),
        }
        if not connection.in_atomic_block:
            connection.close()  # or receivers that hang could use up the database's connections
        try:
            post(webhook.url, body, headers)
        except Gone:
            Webhook.objects.filter(pk=webhook.pk).update(gone=True)
            raise


def due_messages() -> QuerySet[WebhookMessage]:
    return WebhookOutbox().due(timezone.now()).filter(webhook__gone=False)


def queue_webhook_runs() -> None:
    """Start a run for each webhook that has a message due and no run yet."""
    idle = Webhook.objects.filter(pk__in=due_messages().values("webhook")).exclude(
        run__state__in=[Run.State.PENDING, Run.State.RUNNING]
    )
    for webhook in idle.select_related("tournament"):
        with failing_alone("Queueing a webhook's run", webhook.tournament), transaction.atomic():
            lock_row(webhook.tournament)
            if idle.filter(pk=webhook.pk).exists():
                webhook.run = queue_run(Run.Kind.WEBHOOK, webhook.tournament, webhook=webhook.pk)
                webhook.save(update_fields=["run"])


def send_to_webhook(run: Run) -> None:
    """Send a webhook's due messages.

    The run succeeds even if one fails, because the message keeps its own error and its next try.
    """
    WebhookOutbox().send_due(run)
    with finishing(run):
        pass


def discard_old_messages() -> None:
    WebhookOutbox().discard_expired()


def _discard_outdated(webhook: Webhook) -> None:
    """Delete waiting messages that later news of the same thing has overtaken, so a retry misleads nobody."""
    own = webhook.messages.all()
    waiting = own.filter(state=State.PENDING)
    if overtakers := own.filter(state=State.DONE, pk__gt=waiting.values("pk")[:1]):
        latest = {_subject(each): each.pk for each in overtakers}
        own.filter(pk__in=[each.pk for each in waiting if each.pk < latest.get(_subject(each), 0)]).delete()


def _subject(message: WebhookMessage) -> object:
    return EVENTS[message.event].subject(message.data)
