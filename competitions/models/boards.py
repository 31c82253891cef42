import uuid

from django.db import models
from django.utils import timezone

from .tournaments import Tournament

# Boards hold little-endian arrays, not a row an entrant, so that 100,000 entrants are one quick write.
INTEGERS = "<i4"
FLOATS = "<f8"


class Scope(models.TextChoices):
    PUBLIC = "public"
    PRIVATE = "private"


class Board(models.Model):
    """One revision's scores under every mechanism. It never changes, so its id can key a cache."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="boards", db_index=False)
    scope = models.CharField(max_length=10, choices=Scope)
    revision = models.PositiveIntegerField()  # the tournament's counter for this scope
    previous = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="+", db_constraint=False)
    created_at = models.DateTimeField(default=timezone.now)

    options = models.JSONField()
    questions = models.JSONField()  # [{"number", "outcome", "cutoff"}], in the order scored
    solution = models.ForeignKey("Solution", models.CASCADE, null=True, related_name="+")  # for a test set,
    row_count = models.PositiveIntegerField(null=True)  # these two stand for the questions
    topics = models.JSONField(null=True)  # those that it can be cut by; None if an earlier release scored it
    excluded = models.JSONField()  # entrant numbers
    barred = models.JSONField()  # entrant numbers of bots that cannot win
    refusals = models.JSONField()  # {mechanism: why it could not score this board}
    answered = models.BinaryField()  # INTEGERS by entrant number

    class Meta:
        constraints = [models.UniqueConstraint(name="board_once", fields=["tournament", "scope", "revision"])]

    def __str__(self) -> str:
        return f"{self.get_scope_display()} board {self.revision}"


class Ranking(models.Model):
    """A board under one mechanism."""

    board = models.ForeignKey(Board, models.CASCADE, related_name="rankings", db_index=False)
    mechanism = models.CharField(max_length=50)
    options = models.JSONField()  # as used: with the k that `auto` chose
    order = models.BinaryField()  # INTEGERS: numbers of the entrants with a score, best first, guests last
    scores = models.BinaryField()  # FLOATS in that order
    ranks = models.BinaryField()  # INTEGERS by entrant number; 0 is unranked
    workings = models.BinaryField(null=True)  # scoring.workings; dropped once no page can show this board

    class Meta:
        constraints = [models.UniqueConstraint(name="ranking_once", fields=["board", "mechanism"])]

    def __str__(self) -> str:
        return self.mechanism
