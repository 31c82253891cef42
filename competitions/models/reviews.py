from django.db import models

from .tournaments import Tournament


class Review(models.Model):
    """The latest search for look-alike entrants. It holds only for its revision."""

    tournament = models.OneToOneField(Tournament, models.CASCADE, related_name="+")
    revision = models.PositiveIntegerField()
    groups = models.JSONField()  # [{"members", "shared", "distance", "usual"}], closest first
    needed = models.PositiveIntegerField()  # answers that two entrants had to share
    unjudged = models.PositiveIntegerField()  # entrants with too few answers for that
    reviewed_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Review of revision {self.revision}"


class KeptGroup(models.Model):
    """Look-alikes whom a host chose to keep. It settles any later group that holds nobody else."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="kept_groups")
    members = models.JSONField()  # entrant numbers

    def __str__(self) -> str:
        return f"{len(self.members):,} kept"
