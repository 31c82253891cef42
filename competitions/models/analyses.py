from django.db import models

from .boards import Board


class Analysis(models.Model):
    """How sure a board is. It arrives after the board, never changes, and goes when a newer one arrives."""

    board = models.OneToOneField(Board, models.CASCADE, primary_key=True, related_name="analysis")
    facts = models.JSONField()  # {mechanism: {field: value}}, of scoring.analysis's Uncertainty or Odds
    arrays = models.BinaryField()  # their other fields, by entrant number: an .npz of "mechanism.field"
    crowd = models.JSONField(default=list)  # its track record: a row a question, in order of resolution
    crowd_scores = models.JSONField(default=dict)  # by mechanism
    topic_scores = models.BinaryField(null=True)  # see boards/topics.py

    def __str__(self) -> str:
        return f"Analysis of board {self.pk}"
