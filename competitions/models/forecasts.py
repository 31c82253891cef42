import uuid

from django.conf import settings
from django.db import models
from django.db.models import F, Func
from django.utils import timezone

from scoring.grid import Kept
from scoring.kinds.text import unpack

from ..core import limits
from .people import Entrant
from .questions import Question
from .tournaments import Tournament

OLDEST_FIRST = (F("made_at").asc(nulls_first=True), "id")
# The same order, for an index: SQLite has no NULLS FIRST there, but sorts this text before any time.
TIME_OR_EARLIEST = Func(F("made_at"), template="COALESCE(%(expressions)s, '-infinity')")


class Forecast(models.Model):
    """Append-only: a database trigger refuses any change but erasing the note."""

    entrant = models.ForeignKey(Entrant, models.CASCADE, related_name="forecasts", db_index=False)
    question = models.ForeignKey(Question, models.CASCADE, related_name="forecasts", db_index=False)
    packed = models.TextField()  # grid units or a distribution's points, joined by commas
    made_at = models.DateTimeField(null=True)  # None if imported with no time: before any cutoff
    note = models.TextField(max_length=limits.NOTE_LENGTH, blank=True)

    class Meta:
        indexes = [
            models.Index(name="own_forecasts_by_time", fields=["entrant", "question", "made_at"]),
            models.Index(F("entrant"), TIME_OR_EARLIEST, name="own_history"),
            # A resolution looks for a question's latest forecasts while it holds up every new one.
            models.Index(name="forecasts_by_time", fields=["question", "made_at"]),
        ]

    def __str__(self) -> str:
        return self.packed

    @property
    def units(self) -> Kept:
        return unpack(self.packed)

    @property
    def reasoning_text(self) -> str:
        """The reasoning's text, or an empty string. Use `select_related("reasoning")` to save a query."""
        return self.reasoning.text if hasattr(self, "reasoning") else ""


class Reasoning(models.Model):
    """Why an entrant made a forecast. It is no part of any digest."""

    # It is deleted along with its question, so that forecasts can still be deleted in one statement.
    forecast = models.OneToOneField(Forecast, models.DO_NOTHING, primary_key=True, related_name="reasoning")
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    text = models.TextField()
    hidden = models.BooleanField(default=False)  # by a host

    class Meta:
        indexes = [
            models.Index(name="hidden_reasoning", fields=["question"], condition=models.Q(hidden=True))
        ]

    def __str__(self) -> str:
        return self.text


class PrivateComment(models.Model):
    """A bot's remark on a question, sent through the Metaculus API. Only its entrant reads it."""

    entrant = models.ForeignKey(Entrant, models.CASCADE, related_name="private_comments")
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    text = models.TextField()
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text


class UnsavedAnswers(models.Model):
    """What someone typed into the forecast form before they had entered."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    answers = models.JSONField(default=dict)  # the form's values, by question number
    changed_at = models.DateTimeField(auto_now=True, db_index=True)

    def __str__(self) -> str:
        return f"Unsaved answers {self.pk}"


class StandingForecasts(models.Model):
    """Everyone's standing forecast on a question, as one array. Derived, and fixed by its cutoff."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="+", db_index=False)
    cutoff = models.DateTimeField()
    checkpoints = models.PositiveSmallIntegerField(default=1)
    data = models.BinaryField()  # int32 (the question's width at each live checkpoint, entrants by number)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="standing_once", fields=["question", "cutoff", "checkpoints"])
        ]

    def __str__(self) -> str:
        return f"Standing forecasts at {self.cutoff}"


class IdempotencyKey(models.Model):
    """A request that came with an idempotency key, so that its retry is stored once."""

    entrant = models.ForeignKey(Entrant, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=limits.KEY_LENGTH)
    fingerprint = models.CharField(max_length=64)
    made_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(name="submit_once", fields=["entrant", "key"])]

    def __str__(self) -> str:
        return self.key


class Upload(models.Model):
    """A file waiting between its preview and its confirmation."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    tournament = models.ForeignKey(Tournament, models.CASCADE, null=True, related_name="+")  # none, to import
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    purpose = models.CharField(max_length=20)
    name = models.CharField(max_length=255)
    data = models.BinaryField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name
