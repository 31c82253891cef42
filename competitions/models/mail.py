from django.conf import settings
from django.db import models

from .outbox import Outgoing
from .tournaments import Tournament


class Letter(Outgoing):
    """A mail waiting for a worker. It is deleted as it is sent, or once it is too old to be of use."""

    batch = models.UUIDField(db_index=True)  # all that its run knows, so no run keeps an address
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    address = models.TextField()
    subject = models.TextField()
    body = models.TextField()
    opt_out_url = models.TextField(blank=True)  # empty for mail that its reader asked for

    def __str__(self) -> str:
        return f"Letter {self.pk}"


class Notice(models.Model):
    """One piece of news for a tournament's entrants. The row stays, so that it is made only once."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="notices", db_index=False)
    kind = models.CharField(max_length=30)  # a `NoticeKind`'s name
    since = models.DateTimeField(null=True)  # it covers the closes, or resolutions, after this moment
    through = models.DateTimeField(null=True)  # and up to this one
    version = models.PositiveIntegerField(null=True)  # of the result
    clarification = models.ForeignKey("Clarification", models.CASCADE, null=True, related_name="+")
    subject = models.TextField(blank=True)  # these two are a host's own words
    text = models.TextField(blank=True)
    last = models.PositiveIntegerField(null=True)  # it stops at the entrant with this number
    reached = models.PositiveIntegerField(default=0)  # entrants up to this number have been written to
    created_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(name="notices_made", fields=["tournament", "kind", "through"])]
        constraints = [models.UniqueConstraint(name="announce_once", fields=["tournament", "version"])]

    def __str__(self) -> str:
        return f"{self.kind.capitalize()} notice {self.pk}"


class OptOut(models.Model):
    """An address that wants no mail from hosts. Only its digest is kept."""

    digest = models.CharField(max_length=64, primary_key=True)

    def __str__(self) -> str:
        return self.digest
