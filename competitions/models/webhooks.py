import base64
import secrets
import uuid
from urllib.parse import urlsplit

from django.db import models
from django.utils import timezone

from ..core import limits
from .outbox import Outgoing
from .tournaments import Tournament


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


class Webhook(models.Model):
    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="webhooks")
    url = models.CharField(max_length=limits.URL_LENGTH)
    secret = models.CharField(max_length=60, default=new_secret)
    events = models.JSONField()  # the names of those that it takes
    run = models.ForeignKey("Run", models.SET_NULL, null=True, related_name="+")  # its latest
    gone = models.BooleanField(default=False)  # it answered 410, and gets nothing until a host tests it

    # How far it has been told: a resolution's id, a public board's revision and a result's version.
    last_resolution = models.PositiveBigIntegerField(default=0)
    last_board = models.PositiveIntegerField(default=0)
    last_result = models.PositiveIntegerField(default=0)
    last_revision = models.PositiveIntegerField(default=0)  # the public one, which an undoing raises
    undone = models.JSONField(default=list)  # ids of the resolutions that it knows were undone
    next_board_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        """The host name alone, because the address's path is often a secret."""
        return urlsplit(self.url).hostname or ""


class WebhookMessage(Outgoing):
    """One event on its way to one webhook."""

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="messages")
    message_id = models.UUIDField(default=uuid.uuid4)  # a row's own id would count other tournaments' events
    event = models.CharField(max_length=40)
    data = models.JSONField()  # it knows entrants by number, so that they can be anonymised while it waits

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(name="webhook_messages_due", fields=["state", "due_at"])]

    def __str__(self) -> str:
        return self.event
