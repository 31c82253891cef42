from django.db import models

from ..core import limits
from .tournaments import Tournament


class Baseline(models.Model):
    """A host's own predictions for a test set. It is no entrant, so it is in no sheet, seal or bundle."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="baselines", db_index=False)
    name = models.CharField(max_length=limits.NAME_LENGTH)
    added_at = models.DateTimeField()
    data = models.BinaryField()  # as a submission's

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(name="baseline_name", fields=["tournament", "name"])]

    def __str__(self) -> str:
        return self.name

    @property
    def after_deadline(self) -> bool:
        """Whether it may have been picked with the scores in view. It then counts in no grade."""
        return self.tournament.closes_at is not None and self.added_at >= self.tournament.closes_at
