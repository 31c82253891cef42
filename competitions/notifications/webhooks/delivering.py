"""Signing and sending what is due, in order, with one run at a time for each webhook."""

import json
from datetime import timedelta
from itertools import takewhile

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from standardwebhooks import Webhook as Signer

from competitions.core.conf import setting
from competitions.core.locks import lock_row
from competitions.core.outages import failing_alone
from competitions.jobs.runs import finishing, keep_lease, queue_run
from competitions.models import Delivery, Run, Webhook

from .messages import body_of, is_chat
from .posting import Gone, Undelivered, post

TRIES = 8  # each wait is four times the last: about eight hours in all
ONE_TRY_AFTER = timedelta(days=1)  # or the queue of a dead receiver would only grow
A_RUN = 50  # messages
KEPT_FOR = timedelta(days=7)

State = Delivery.State


def queue_due_deliveries() -> None:
    """The sweeper's step."""
    idle = Webhook.objects.filter(pk__in=due_deliveries().values("webhook")).exclude(
        run__state__in=[Run.State.PENDING, Run.State.RUNNING]
    )
    for webhook in idle.select_related("tournament"):
        with failing_alone("Queueing deliveries", webhook.tournament), transaction.atomic():
            lock_row(webhook.tournament)
            if idle.filter(pk=webhook.pk).exists():
                webhook.run = queue_run(Run.Kind.WEBHOOK, webhook.tournament, webhook=webhook.pk)
                webhook.save(update_fields=["run"])


def deliver_webhook(run: Run) -> None:
    """A failure belongs to its delivery, which waits its turn again, and not to the run."""
    due = due_deliveries().filter(webhook=run.arguments["webhook"]).select_related("webhook__tournament")
    for _ in range(A_RUN):
        keep_lease(run)
        _discard_outdated(run.arguments["webhook"])
        if not (first := due.first()):
            break
        _send(first.webhook, _leading(list(due.all())) if is_chat(first.webhook) else [first])
    with finishing(run):
        pass


def discard_old_deliveries() -> None:
    old = Delivery.objects.filter(state__in=[State.DONE, State.FAILED], due_at__lt=timezone.now() - KEPT_FOR)
    if old.exists():
        old.delete()


def _leading(deliveries: list[Delivery]) -> list[Delivery]:
    return list(takewhile(lambda each: each.event == deliveries[0].event, deliveries))


def _discard_outdated(webhook_id: int) -> None:
    """A message that failed and is tried again must not follow later news of the same thing."""
    own = Delivery.objects.filter(webhook=webhook_id)
    waiting = own.filter(state=State.PENDING)
    if overtakers := own.filter(state=State.DONE, pk__gt=waiting.values("pk")[:1]):
        latest = {_subject(each): each.pk for each in overtakers}
        own.filter(pk__in=[each.pk for each in waiting if each.pk < latest.get(_subject(each), 0)]).delete()


def _subject(delivery: Delivery) -> object:
    return delivery.data.get("number", delivery.event)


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
    except Gone as cause:
        with transaction.atomic():
            Webhook.objects.filter(pk=webhook.pk).update(gone=True)
            sent.update(attempts=attempts)
            webhook.deliveries.filter(state=State.PENDING).update(state=State.FAILED, error=str(cause))
    except Undelivered as cause:
        again = attempts < TRIES and now - deliveries[0].created_at < ONE_TRY_AFTER
        backoff = timedelta(seconds=setting("RETRY_SECONDS") * 4 ** (attempts - 1) if again else 0)
        sent.update(
            state=State.PENDING if again else State.FAILED,
            attempts=attempts,
            error=str(cause),
            due_at=timezone.now() + max(backoff, cause.wait),
        )
    else:
        sent.update(state=State.DONE, attempts=attempts, error="")


def due_deliveries() -> QuerySet[Delivery]:
    """While one message waits, so do all of its webhook's."""
    waits = Delivery.objects.filter(
        webhook=OuterRef("webhook"), state__in=[State.PENDING, State.FAILED], due_at__gt=timezone.now()
    )
    return Delivery.objects.filter(~Exists(waits), state=State.PENDING, webhook__gone=False)
