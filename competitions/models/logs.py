from typing import Any

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from ..core.features import ACTIONS
from .questions import Question
from .tournaments import Tournament


class AuditEntry(models.Model):
    """One host action, for hosts to read. It names entrants by number, so they can be anonymised."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="audit_log")
    host = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    action = models.CharField(max_length=40)
    subject = models.TextField(blank=True)
    reason = models.TextField(blank=True)
    details = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "audit entries"

    def __str__(self) -> str:
        return f"{self.action} {self.subject}"

    def save(self, **options: Any) -> None:
        if self.action not in ACTIONS:
            raise LookupError(f"Declare the action “{self.action}” in its feature's registration.py.")
        super().save(**options)


class Amendment(models.Model):
    """A change to the rules or to a question after forecasts were made, for entrants to read."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="amendments")
    question = models.ForeignKey(Question, models.CASCADE, null=True, related_name="amendments")
    version = models.PositiveIntegerField()  # the one that this change made; the original is 1
    changes = models.JSONField(encoder=DjangoJSONEncoder)  # {field: [before, after]}
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-version"]

    def __str__(self) -> str:
        return f"Version {self.version}"
