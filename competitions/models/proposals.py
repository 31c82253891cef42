from django.conf import settings
from django.db import models
from django.db.models import Q

from .people import Entrant
from .questions import Asking, Question
from .tournaments import Tournament


class Proposal(Asking):
    """A question as an entrant wrote it. A host's edits go into the question, so they never show here."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        ACCEPTED = "accepted"
        DECLINED = "declined"
        WITHDRAWN = "withdrawn"

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="proposals", db_index=False)
    number = models.PositiveIntegerField()  # fixed: its id in addresses and the audit log
    entrant = models.ForeignKey(Entrant, models.CASCADE, related_name="proposals")  # which gets the credit
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    closes_at = models.DateTimeField(null=True, blank=True)  # a suggestion
    proposed_at = models.DateTimeField(db_index=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    decided_at = models.DateTimeField(null=True, blank=True, db_index=True)  # by a host
    reason = models.TextField(blank=True)  # for declining it
    question = models.OneToOneField(Question, models.SET_NULL, null=True, blank=True, related_name="proposal")

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(name="proposal_number", fields=["tournament", "number"]),
            models.CheckConstraint(
                name="only_accepted_are_asked", condition=Q(question=None) | Q(status="accepted")
            ),
        ]

    @property
    def question_deleted(self) -> bool:
        return self.status == self.Status.ACCEPTED and self.question_id is None
