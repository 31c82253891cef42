from datetime import datetime

from django.conf import settings
from django.core.validators import MaxLengthValidator
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from scoring.cutoffs import Schedule
from scoring.kinds import Shape

from ..core import limits
from ..core.options_and_ranges import AXES, shape_of
from .tournaments import Tournament


def has_opened(now: datetime) -> Q:
    return Q(draft=False) & (Q(opens_at=None) | Q(opens_at__lte=now))


def looks_open(now: datetime) -> Q:
    """Matches the questions whose `forecasting_status` is open."""
    in_time = Q(revealed=False, close_passed=False, tournament__sealed_at=None)
    return has_opened(now) & in_time & (Q(closes_at=None) | Q(closes_at__gt=now))


class Asking(models.Model):
    """What is asked, in a question or in a proposal for one."""

    class Kinds(models.TextChoices):
        BINARY = "binary", "Yes or no"
        CHOICE = "choice", "One of several options"
        NUMERIC = "numeric", "A number"
        DISTRIBUTION = "distribution", "A number or a date, given as a low, a middle and a high value"

    title = models.CharField(max_length=limits.TITLE_LENGTH)
    description = models.TextField(validators=[MaxLengthValidator(limits.TEXT_LENGTH)], blank=True)
    topic = models.CharField(max_length=limits.TOPIC_LENGTH, blank=True)

    kind = models.CharField(max_length=12, choices=Kinds, default=Kinds.BINARY)
    options = models.JSONField(default=list, blank=True)
    lower = models.CharField(max_length=50, blank=True)  # text, because SQLite keeps decimals as floats
    upper = models.CharField(max_length=50, blank=True)

    axis = models.CharField(max_length=6, choices=[(axis, axis) for axis in AXES], default="linear")
    unit = models.CharField(max_length=limits.UNIT_LENGTH, blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.title

    @property
    def shape(self) -> Shape:
        return shape_of(self.kind, self.options, self.lower, self.upper, self.axis, self.unit)


class Question(Asking):
    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="questions")
    number = models.PositiveIntegerField()  # fixed: its id in addresses, seals and draws
    key = models.CharField(max_length=limits.KEY_LENGTH)  # its id in files and the API

    draft = models.BooleanField(default=False)
    private = models.BooleanField(default=False)
    opens_at = models.DateTimeField(null=True, blank=True)
    shown_at = models.DateTimeField(default=timezone.now)  # its opening, if none was set
    closes_at = models.DateTimeField(null=True, blank=True, db_index=True)
    has_own_close = models.BooleanField(default=False)  # otherwise `closes_at` follows the tournament's

    begun = models.BooleanField(default=False)  # its first checkpoint has passed, whatever the clock now says
    close_passed = models.BooleanField(default=False)  # so that it stays closed if the clock steps back

    announced = models.BooleanField(default=False)  # its opening, to the webhooks

    # Neither is ever cleared, so undoing a resolution or extending a close unlocks nothing.
    revealed = models.BooleanField(default=False)  # entrants have seen how it ended
    had_cutoff = models.BooleanField(default=False)

    # Secret for a private question: doors read it through questions.status.
    resolution = models.OneToOneField("Resolution", models.SET_NULL, null=True, blank=True, related_name="+")
    # Secret too: the outcome of a private question that only hosts know. It resolves at the close.
    hosts_only_outcome = models.TextField(blank=True)
    hosts_only_source = models.TextField(blank=True)

    class Meta:
        ordering = ["number"]
        indexes = [
            models.Index(name="closes_ahead", fields=["closes_at"], condition=Q(close_passed=False)),
            models.Index(
                name="hosts_only_outcomes", fields=["close_passed"], condition=~Q(hosts_only_outcome="")
            ),
        ]
        constraints = [
            models.UniqueConstraint(name="question_number", fields=["tournament", "number"]),
            models.UniqueConstraint(name="question_key", fields=["tournament", "key"]),
            models.CheckConstraint(
                name="drafts_are_unresolved", condition=Q(draft=False) | Q(resolution=None)
            ),
        ]

    @property
    def proposed_by(self) -> str | None:
        """The name of the entry that is credited with it. For a list, prefetch `proposal__entrant`."""
        entrant = self.proposal.entrant if hasattr(self, "proposal") else None
        return entrant.name if entrant and entrant.status == entrant.Status.ACTIVE else None

    def schedule(self, checkpoints: int) -> Schedule:
        opening = self.opens_at or self.shown_at
        if checkpoints == 1 or self.draft or not self.closes_at or self.closes_at <= opening:
            return Schedule(checkpoints)
        return Schedule(checkpoints, opening, self.closes_at)


class Clarification(models.Model):
    question = models.ForeignKey(Question, models.CASCADE, related_name="clarifications")
    text = models.TextField()
    at = models.DateTimeField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text


class Resolution(models.Model):
    """How a host said that a question ended. Rows stay when they are replaced or undone."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="resolutions")
    outcome = models.TextField(blank=True)  # as `Shape.read_outcome` gives it
    annulled = models.BooleanField(default=False)
    source = models.TextField(max_length=limits.NOTE_LENGTH, blank=True)  # or the reason for annulling
    known_at = models.DateTimeField()
    cutoff = models.DateTimeField()
    resolved_at = models.DateTimeField(db_index=True)
    host = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="outcome_or_annulled",
                condition=Q(annulled=True, outcome="") | (Q(annulled=False) & ~Q(outcome="")),
            ),
            models.CheckConstraint(name="cutoff_by_known", condition=Q(cutoff__lte=F("known_at"))),
        ]

    def __str__(self) -> str:
        if self.annulled:
            return "Annulled"
        return self.outcome.capitalize() if self.outcome in ("yes", "no") else self.outcome
