"""Asking each event what is new, and putting that in the outbox."""

from functools import reduce
from operator import or_

from django.db import transaction

from competitions.core.locks import lock_row
from competitions.core.outages import failing_alone
from competitions.models import Tournament, Webhook, WebhookMessage

from .events import events_in_order
from .sending import WebhookOutbox


def queue_due_events() -> None:
    """Queue the news of each webhook that is behind. It takes the sweeper one query when there is none."""
    behind = Webhook.objects.filter(reduce(or_, (event.behind() for event in events_in_order())), gone=False)
    for tournament in Tournament.objects.filter(pk__in=behind.values("tournament")):
        with failing_alone("Finding webhooks' events", tournament), transaction.atomic():
            lock_row(tournament)
            queue_events(tournament)


def queue_events(tournament: Tournament) -> None:
    """Put a tournament's news in its webhooks' outbox. Call it with the tournament's row locked."""
    events = events_in_order()
    for_all = {event: list(event.news_for_all(tournament)) for event in events}
    for webhook in tournament.webhooks.filter(gone=False):
        # Every event is asked, even one that the webhook does not take, or it would stay behind for ever.
        news = [(event, data) for event in events for data in (*for_all[event], *event.news(webhook))]
        WebhookOutbox().put(
            [
                WebhookMessage(webhook=webhook, event=event.name, data=data)
                for event, data in news
                if (event.comes_with or event.name) in webhook.events
            ]
        )
        webhook.save(update_fields=[field for event in events for field in event.progress_fields])
