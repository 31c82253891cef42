"""What hosts do with a tournament's webhooks."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db.models import QuerySet

from competitions.core import limits
from competitions.core.errors import Conflict, Invalid
from competitions.models import Tournament, User, Webhook, WebhookMessage
from competitions.people.host_actions import ANY_STAGE, host_action

from .events import WebhookTest
from .news import queue_events
from .sending import WebhookOutbox


def add_webhook(tournament: Tournament, url: str, events: Sequence[str], *, host: User) -> Webhook:
    """Add a webhook, which hears of what happens from now on. Where it leads is checked at each sending."""
    _check_address(url)
    with host_action(tournament, by=host, action="add webhook", stages=ANY_STAGE) as entry:
        if tournament.webhooks.count() >= limits.WEBHOOKS:
            raise Conflict("too_many", f"A tournament can have at most {limits.WEBHOOKS} webhooks.")
        if tournament.webhooks.filter(url=url).exists():
            raise Conflict("duplicate", "This tournament already has a webhook at that address.", item="url")
        # It takes no events until it has been told of everything so far.
        webhook = tournament.webhooks.create(url=url, events=[])
        queue_events(tournament)
        webhook.refresh_from_db()
        webhook.events = list(dict.fromkeys(events))
        webhook.save(update_fields=["events"])
        entry.subject = str(webhook)
    return webhook


def delete_webhook(webhook: Webhook, *, host: User) -> None:
    with host_action(
        webhook.tournament, by=host, action="delete webhook", subject=str(webhook), stages=ANY_STAGE
    ):
        webhook.delete()


def send_test(webhook: Webhook, *, host: User) -> None:
    """Send a test message, and retry any that are waiting or have failed, in case the cause is now mended."""
    with host_action(
        webhook.tournament, by=host, action="test webhook", subject=str(webhook), stages=ANY_STAGE
    ):
        Webhook.objects.filter(pk=webhook.pk).update(gone=False)
        outbox, undelivered = WebhookOutbox(), webhook.messages.exclude(state=WebhookMessage.State.DONE)
        outbox.put_back(undelivered)
        if not undelivered.filter(event=WebhookTest.name).exists():
            outbox.put([WebhookMessage(webhook=webhook, event=WebhookTest.name, data={})])


def failing_messages(tournament: Tournament) -> QuerySet[WebhookMessage]:
    return WebhookMessage.objects.filter(webhook__tournament=tournament).exclude(error="")


def _check_address(url: str) -> None:
    try:
        URLValidator(["http", "https"])(url)
        is_plain = url.isascii() and url.isprintable() and urlsplit(url).port != 0
    except (ValidationError, ValueError):
        is_plain = False
    if not is_plain or "@" in urlsplit(url).netloc or len(url) > limits.URL_LENGTH:
        message = (
            "Give an address that starts with https:// or http://, in ASCII and with no user or password."
        )
        raise Invalid("bad_url", message, item="url")
