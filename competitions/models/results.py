"""Seals and what follows from them. Triggers refuse any change to these rows."""

from datetime import datetime

from django.db import models
from django.utils import timezone

from ..core import limits
from .boards import Board
from .tournaments import Tournament


class Archive(models.Model):
    """A zip file. It can be a gigabyte, which is too much for one row, so it is kept in pieces."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="+")
    size = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"{self.size:,} bytes"


class ArchivePiece(models.Model):
    archive = models.ForeignKey(Archive, models.CASCADE, related_name="pieces", db_index=False)
    start = models.PositiveBigIntegerField()  # its place in the file
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(name="piece_once", fields=["archive", "start"])]

    def __str__(self) -> str:
        return f"From byte {self.start:,}"


class Seal(models.Model):
    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="seals", db_index=False)
    number = models.PositiveIntegerField()
    version = models.PositiveIntegerField()  # of the result that it would become
    reason = models.TextField(blank=True)  # why the seal before it was reopened
    digest = models.CharField(max_length=64)
    sealed_at = models.DateTimeField()
    round = models.PositiveBigIntegerField(null=True)  # a lottery has a beacon round or a named source
    round_at = models.DateTimeField(null=True)
    source_name = models.CharField(max_length=200, blank=True)
    public_part = models.BinaryField()  # scoring.results.PublicSeal, which makes the receipts

    # Secret until publication.
    inputs = models.OneToOneField(Archive, models.RESTRICT, related_name="+")
    board = models.ForeignKey(Board, models.RESTRICT, related_name="+")
    public_board = models.ForeignKey(Board, models.RESTRICT, null=True, related_name="+")

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(name="seal_once", fields=["tournament", "number"])]

    def __str__(self) -> str:
        return f"Seal {self.number}"

    @property
    def is_lottery(self) -> bool:
        return self.round is not None or bool(self.source_name)

    def now(self) -> datetime:
        """The time now, but never earlier than this seal or the draw's value, if the clock steps back."""
        drawn = Randomness.objects.filter(tournament=self.tournament_id).values_list("recorded_at", flat=True)
        return max(timezone.now(), self.sealed_at, *drawn)

    def draw_is_open(self, moment: datetime) -> bool:
        """Whether the order would be drawn from a new seal. A named source can be known at any time."""
        return self.round_at is not None and moment < self.round_at


class Randomness(models.Model):
    """The beacon's signature, or what the named source showed. A tournament only ever has one."""

    tournament = models.OneToOneField(Tournament, models.CASCADE, related_name="+")
    value = models.CharField(max_length=limits.TITLE_LENGTH)
    recorded_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.value


class Result(models.Model):
    """A published version. It knows entrants by number alone."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="results", db_index=False)
    version = models.PositiveIntegerField()
    seal = models.OneToOneField(Seal, models.RESTRICT, related_name="result")
    bundle = models.OneToOneField(Archive, models.RESTRICT, related_name="+")
    published_at = models.DateTimeField()
    reason = models.TextField(blank=True)  # for a correction
    mechanism = models.CharField(max_length=50)  # the one that decided
    places = models.JSONField()  # [[place, entrant, cents]], first place first
    passed_over = models.JSONField()  # entrant numbers
    contenders = models.JSONField()  # see publishing.contenders
    drawn_from = models.PositiveIntegerField(null=True)  # the earlier version whose order a lottery keeps

    class Meta:
        ordering = ["-version"]
        constraints = [models.UniqueConstraint(name="publish_once", fields=["tournament", "version"])]

    def __str__(self) -> str:
        return f"Version {self.version}"


class Correction(models.Model):
    """A host's public reason for reopening a seal. It stays open until the next seal, or is withdrawn."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="corrections")
    seal = models.ForeignKey(Seal, models.RESTRICT, related_name="corrections")
    reason = models.TextField()
    opened_at = models.DateTimeField()
    withdrawn_at = models.DateTimeField(null=True)  # the one column here that can be set later

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.reason
