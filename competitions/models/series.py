import uuid

from django.conf import settings
from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from ..core import limits
from .people import Bot
from .tournaments import Tournament


class Series(models.Model):
    """Tournaments under one page, with a table that adds up their published results."""

    slug = models.SlugField(max_length=60, unique=True)
    title = models.CharField(max_length=200)
    description = models.TextField(validators=[MaxLengthValidator(limits.TEXT_LENGTH)], blank=True)
    best = models.PositiveSmallIntegerField(  # how many of each person's results count; null is all
        null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(limits.SERIES_TOURNAMENTS)]
    )
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    was_listed = models.BooleanField(default=False)  # a tournament of it was, so strangers may have its link

    class Meta:
        verbose_name_plural = "series"

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("competitions:series", args=[self.slug])


class SeriesPart(models.Model):
    """A tournament's place in a series. If it is taken out with a result, the row stays to say so."""

    series = models.ForeignKey(Series, models.CASCADE, related_name="parts")
    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="series_parts")
    added_at = models.DateTimeField(default=timezone.now)
    removed_at = models.DateTimeField(null=True)
    members = models.BinaryField(null=True)  # series.members.MEMBER; null until it is next needed
    version = models.UUIDField(default=uuid.uuid4)  # of `members`, so it can key a cache

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                name="in_one_series", fields=["tournament"], condition=models.Q(removed_at=None)
            )
        ]

    def __str__(self) -> str:
        return f"Part {self.pk}"


class SeriesChange(models.Model):
    """A change to how many results count."""

    series = models.ForeignKey(Series, models.CASCADE, related_name="changes")
    before = models.PositiveSmallIntegerField(null=True)
    after = models.PositiveSmallIntegerField(null=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Change {self.pk}"


class SeriesConsent(models.Model):
    """Whether a person lets a series link their entry in one tournament, or their bot's, to their others.

    It names no entry, so that it follows the person into a team and out of it. With no row, they are asked.
    """

    series = models.ForeignKey(Series, models.CASCADE, related_name="consents")
    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    bot = models.ForeignKey(Bot, models.CASCADE, null=True, related_name="+")
    agreed = models.BooleanField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="person_consents_once",
                fields=["tournament", "series", "user"],
                condition=models.Q(bot=None),
            ),
            models.UniqueConstraint(name="bot_consents_once", fields=["tournament", "series", "bot"]),
        ]

    def __str__(self) -> str:
        return f"Consent {self.pk}"
