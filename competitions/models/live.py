from django.db import models

from .questions import Question
from .tournaments import Tournament


class LiveRound(models.Model):
    """Where the presenter has got to. The question itself says whether it has closed or resolved."""

    class Showing(models.TextChoices):
        LOBBY = "lobby"
        QUESTION = "question"
        BOARD = "board"
        END = "end"

    tournament = models.OneToOneField(Tournament, models.CASCADE, primary_key=True, related_name="live_round")
    showing = models.CharField(max_length=10, choices=Showing, default=Showing.LOBBY)
    question = models.ForeignKey(Question, models.SET_NULL, null=True, related_name="+")
    was_open = models.BooleanField(default=False)  # before it was shown, so people may have answered already
    board_before = models.UUIDField(null=True)  # the public one as the question was shown, for the movement
    seconds = models.PositiveSmallIntegerField(null=True)  # the last timer, which is offered again

    def __str__(self) -> str:
        return f"Live round {self.pk}"
