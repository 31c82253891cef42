"""A live round, for the world."""

from competitions.models import LiveRound


def add_live_round(tournament, question):
    """It shows that open question. By hand, because a presenter would first have closed those before it."""
    LiveRound.objects.create(tournament=tournament, showing="question", question=question, was_open=True)
