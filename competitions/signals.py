"""Signals for a host project. Each is sent after its transaction commits, and cannot undo it."""

from typing import Any

from django.db import transaction
from django.dispatch import Signal

forecast_accepted = Signal()  # tournament, entrant, forecasts
question_resolved = Signal()  # tournament, question, resolution (None when undone); private questions too
board_updated = Signal()  # tournament, board; the private board too
result_published = Signal()  # tournament, result

# Not for host projects: the fault tests stop a worker here, between reading a revision and scoring it.
before_scoring = Signal()  # sheet
# Nor is this, which is sent inside the transaction: an entry was claimed, or a member has left it.
members_changed = Signal()  # entrant


def send_on_commit(signal: Signal, tournament: Any, **arguments: Any) -> None:
    transaction.on_commit(lambda: signal.send_robust(type(tournament), tournament=tournament, **arguments))
