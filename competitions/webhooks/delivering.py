"""Signing and sending what is due, with one run at a time for each webhook."""

import json
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from standardwebhooks import Webhook as Signer

from ..conf import setting
from ..locks import lock_row
from ..models import Delivery, Run, Webhook
from ..runs.lifecycle import finishing, keep_lease, queue_run
from .messages import body_of, is_chat
from .posting import Undelivered, post

TRIES = 8  # each wait is four times the last: about eight hours in all
A_RUN = 50  # messages
KEPT_FOR = timedelta(days=7)

State = Delivery.State


def queue_due_deliveries() -> None:
    """The sweeper's step."""
    idle = Webhook.objects.filter(pk__in=_due().values("webhook")).exclude(
        run__state__in=[Run.State.PENDING, Run.State.RUNNING]
    )
    for webhook in idle.select_related("tournament"):
        with transaction.atomic():
            lock_row(webhook.tournament)
            if idle.filter(pk=webhook.pk).exists():
                webhook.run = queue_run(Run.Kind.WEBHOOK, webhook.tournament, webhook=webhook.pk)
                webhook.save(update_fields=["run"])


def deliver_webhook(run: Run) -> None:
    """A failure belongs to its delivery, which waits its turn again, and not to the run."""
    due = _due().filter(webhook=run.arguments["webhook"]).select_related("webhook__tournament")
    for _ in range(A_RUN):
        keep_lease(run)
        if not (first := due.first()):
            break
        alike = list(due.filter(event=first.event)) if is_chat(first.webhook) else []
        _send(first.webhook, alike or [first])
    with finishing(run):
        pass


def discard_old_deliveries() -> None:
    old = Delivery.objects.filter(state__in=[State.DONE, State.FAILED], due_at__lt=timezone.now() - KEPT_FOR)
    if old.exists():
        old.delete()


def _send(webhook: Webhook, deliveries: list[Delivery]) -> None:
    body, now = json.dumps(body_of(webhook, deliveries)).encode(), timezone.now()
    message_id, attempts = f"msg_{deliveries[0].message_id.hex}", deliveries[0].attempts + 1
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Brierpatch",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(webhook.secret).sign(message_id, now, body),
    }
    sent = Delivery.objects.filter(pk__in=[each.pk for each in deliveries])
    if not connection.in_atomic_block:
        connection.close()  # or receivers that hang could use up the database's connections
    try:
        post(webhook.url, body, headers)
    except Undelivered as cause:
        again = timezone.now() + timedelta(seconds=setting("RETRY_SECONDS") * 4 ** (attempts - 1))
        state = State.PENDING if attempts < TRIES else State.FAILED
        sent.update(state=state, attempts=attempts, error=str(cause), due_at=again)
    else:
        sent.update(state=State.DONE, attempts=attempts, error="")


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(state=State.PENDING, due_at__lte=timezone.now())
