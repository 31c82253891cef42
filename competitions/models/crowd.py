from django.db import models
from django.db.models import Q

from .questions import Question
from .tournaments import Tournament


class CrowdForecast(models.Model):
    """What the crowd said on a question at one moment."""

    at = models.DateTimeField()
    owners = models.PositiveIntegerField()
    rows = models.JSONField()  # in grid units
    median = models.JSONField()
    outcomes = models.PositiveIntegerField(default=0)  # that it was weighted by
    by_records = models.BooleanField(default=False)  # they are the main reason why it is not the median

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"Crowd at {self.at}"


class CrowdPoint(CrowdForecast):
    """One move of a question's live crowd. Hosts and observers see them all."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="crowd_points", db_index=False)
    for_entrants = models.BooleanField(default=True)

    class Meta:
        ordering = ["at", "id"]
        indexes = [
            models.Index(name="crowd_by_time", fields=["question", "at"]),
            models.Index(name="entrants_crowd", fields=["question", "at"], condition=Q(for_entrants=True)),
        ]


class ScoredCrowd(CrowdForecast):
    """The crowd at a cutoff or a checkpoint. On a private question, these give its resolution away."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(name="crowd_scored_once", fields=["question", "at"])]


class LatestForecasts(models.Model):
    """Everyone's latest forecast on a question, so that moving its crowd reads only the new ones. Derived."""

    question = models.OneToOneField(Question, models.CASCADE, primary_key=True, related_name="+")
    due_at = models.DateTimeField(null=True)  # the entrants' crowd is waiting for its minute to end
    shown = models.BinaryField()  # int32 by owner: a digest of their forecast in the entrants' crowd
    data = models.BinaryField()  # int32 (the question's width, entrants by number)

    def __str__(self) -> str:
        return f"Latest forecasts on question {self.pk}"


class CrowdWeights(models.Model):
    """What the public outcomes say about whom to follow: `scoring.crowd.Weights`. Derived."""

    tournament = models.OneToOneField(Tournament, models.CASCADE, primary_key=True, related_name="+")
    revision = models.PositiveIntegerField()  # the public one
    excluded = models.JSONField()  # entrant numbers
    earlier = models.CharField(max_length=64)  # a digest of what it took from earlier rounds
    outcomes = models.PositiveIntegerField()
    field = models.PositiveIntegerField()
    mix = models.JSONField()
    places = models.BinaryField()  # FLOATS by owner

    def __str__(self) -> str:
        return f"Weights at revision {self.revision}"
