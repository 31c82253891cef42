from typing import Any

from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone as clock

from scoring import registry

from ..core import limits


class Tournament(models.Model):
    class Format(models.TextChoices):
        QUESTIONS = "questions", "Questions: entrants forecast each one, and you resolve it"
        TEST_SET = "test_set", "A test set: entrants upload predictions for the rows of a file, as on Kaggle"

    class Visibility(models.TextChoices):
        LISTED = "listed", "Listed: shown on the front page"
        UNLISTED = "unlisted", "Unlisted: anyone with the link can look"
        MEMBERS = "members", "Members only: hidden from everyone else"

    class Entry(models.TextChoices):
        OPEN = "open", "Open: anyone with an account"
        APPROVAL = "approval", "By approval: a host lets each entrant in"
        INVITATION = "invitation", "By invitation link"

    class FinalScope(models.TextChoices):
        ALL = "all", "All questions"
        PRIVATE = "private", "Private questions alone"

    class Crowd(models.TextChoices):
        RESOLVED = "resolved", "Once a question has resolved"
        CLOSED = "closed", "Once it has closed"
        ANSWERED = "answered", "Once they have answered it, or it has closed"
        ALWAYS = "always", "Always"

    class Stage(models.TextChoices):
        RUNNING = "running"
        SEALED = "sealed"
        PUBLISHED = "published"
        CORRECTING = "correcting", "Being corrected"

    slug = models.SlugField(max_length=60, unique=True)
    title = models.CharField(max_length=200)
    format = models.CharField(max_length=10, choices=Format, default=Format.QUESTIONS)
    description = models.TextField(validators=[MaxLengthValidator(limits.TEXT_LENGTH)], blank=True)
    timezone = models.CharField(max_length=64, default="UTC")
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.LISTED)
    entry = models.CharField(max_length=10, choices=Entry, default=Entry.OPEN)
    domains = models.JSONField(default=list, blank=True)  # if any, entrants have a verified address in one
    walk_ins = models.BooleanField(default=False)  # people may enter with a nickname, and no account
    door_locked = models.BooleanField(default=False)  # to new walk-ins
    code = models.CharField(
        max_length=8, null=True, blank=True, unique=True
    )  # made when a host first sees it
    closes_at = models.DateTimeField(null=True, blank=True)  # for each question with no close of its own
    team_size = models.PositiveSmallIntegerField(
        default=1, validators=[MinValueValidator(1), MaxValueValidator(limits.TEAM_SIZE)]
    )
    allow_proposals = models.BooleanField(default=False)  # of questions, by entrants
    groups = models.JSONField(default=list, blank=True)  # their names. An entry is in one at most
    group_label = models.CharField(max_length=limits.GROUP_LENGTH, blank=True)  # such as “Section”
    entrants_choose_group = models.BooleanField(default=False)
    simulated = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=clock.now)
    importing_at = models.DateTimeField(null=True, blank=True)  # an import's last step; until it ends, hidden
    accent = models.CharField(max_length=7, blank=True)  # as #rrggbb
    logo_digest = models.CharField(max_length=16, blank=True)  # so that a page need not read the logo

    mechanism = models.CharField(max_length=50)
    options = models.JSONField(default=dict, blank=True)  # every one, so that a new default changes no board
    final_scope = models.CharField(max_length=10, choices=FinalScope, default=FinalScope.ALL)
    crowd = models.CharField(max_length=10, choices=Crowd, default=Crowd.RESOLVED)  # when entrants see it
    bots_can_win = models.BooleanField(default=False)
    prizes = models.JSONField(default=list, blank=True)  # cents, by place
    currency = models.CharField(max_length=10, default="USD", blank=True)
    randomness_source = models.CharField(max_length=200, blank=True)  # empty for the drand beacon

    stage = models.CharField(max_length=10, choices=Stage, default=Stage.RUNNING)
    sealed_at = models.DateTimeField(null=True, blank=True)  # the first seal ends all forecasting
    published_at = models.DateTimeField(null=True, blank=True)  # the first result reveals private questions

    last_entrant_number = models.PositiveIntegerField(default=0)
    last_question_number = models.PositiveIntegerField(default=0)
    last_proposal_number = models.PositiveIntegerField(default=0)
    # Two counters, because one that moved with private resolutions would give their timing away.
    revision = models.PositiveIntegerField(default=0)
    public_revision = models.PositiveIntegerField(default=0)
    reopened = models.BooleanField(default=False)  # a question of it has closed and been reopened
    crowd_through = models.PositiveBigIntegerField(default=0)  # the live crowd's last forecast id
    public_board = models.ForeignKey("Board", models.SET_NULL, null=True, blank=True, related_name="+")
    private_board = models.ForeignKey("Board", models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="public_changes_are_changes",
                condition=models.Q(public_revision__lte=models.F("revision")),
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("competitions:tournament", args=[self.slug])

    @property
    def installed_options(self) -> dict[str, Any]:
        return registry.installed_options(self.options)

    @property
    def is_past_deadline(self) -> bool:
        passed = self.closes_at is not None and self.closes_at <= clock.now()
        if passed or self.sealed_at is not None:
            return True
        return self.format == self.Format.TEST_SET and self.test_set.deadline_passed

    @property
    def checkpoints(self) -> int:
        return self.options.get("checkpoints", 1)

    @property
    def is_live_round(self) -> bool:
        """Whether new questions should wait for a presenter. Under checkpoints there can be none."""
        return self.walk_ins and self.checkpoints == 1

    @property
    def group_word(self) -> str:
        return self.group_label or "Group"

    @property
    def shows_open_crowd(self) -> bool:
        return self.crowd in (self.Crowd.ANSWERED, self.Crowd.ALWAYS)


class Logo(models.Model):
    tournament = models.OneToOneField(Tournament, models.CASCADE, primary_key=True, related_name="+")
    png = models.BinaryField()

    def __str__(self) -> str:
        return f"Logo {self.pk}"
