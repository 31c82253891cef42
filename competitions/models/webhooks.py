import base64
import secrets
import uuid
from urllib.parse import urlsplit

from django.db import models
from django.utils import timezone

from ..core import limits
from .tournaments import Tournament


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


class Webhook(models.Model):
    class Event(models.TextChoices):
        OPENED = "question.opened", "A question opens"
        RESOLVED = "question.resolved", "A public question resolves, or that is undone"
        BOARD = "board.updated", "The public board is updated"
        RESULT = "result.published", "A result is published"

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="webhooks")
    url = models.CharField(max_length=limits.URL_LENGTH)
    secret = models.CharField(max_length=60, default=new_secret)
    events = models.JSONField()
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
        """Not the whole address, whose path is often a secret."""
        return urlsplit(self.url).hostname or ""


class Delivery(models.Model):
    """One event on its way to one webhook."""

    class State(models.TextChoices):
        PENDING = "pending", "Waiting"
        DONE = "done", "Delivered"
        FAILED = "failed"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    message_id = models.UUIDField(default=uuid.uuid4)  # a row's own id would count other tournaments' events
    event = models.CharField(max_length=20)
    data = models.JSONField()  # it knows entrants by number, so that they can be anonymised while it waits
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    due_at = models.DateTimeField(default=timezone.now)  # until then, its webhook is sent nothing
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(name="deliveries_due", fields=["state", "due_at"])]
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return self.event
