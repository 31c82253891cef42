"""What a host does: accepting a proposal, or declining it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from django.utils import timezone

from ..formats.questions.writing import create_question
from ..models import Proposal, Question, Tournament, User
from ..people.access import Access
from ..people.host_actions import ANY_STAGE, RUNNING, host_action, require_reason
from .proposing import waiting_proposal

PROPOSED = ("title", "description", "topic", "shape", "closes_at")


def accept_proposal(tournament: Tournament, number: int, *, host: User, **edits: Any) -> Question:
    """Add the proposed question, with the host's edits to any field of `create_question`."""
    with _deciding(tournament, number, host, "accept proposal", RUNNING) as proposal:
        fields = {name: getattr(proposal, name) for name in PROPOSED} | edits
        question = create_question(tournament, host=host, **fields)
        proposal.status, proposal.question = Proposal.Status.ACCEPTED, question
    return question


def decline_proposal(tournament: Tournament, number: int, *, host: User, reason: str) -> Proposal:
    reason = require_reason(reason)
    with _deciding(tournament, number, host, "decline proposal", ANY_STAGE, reason) as proposal:
        proposal.status, proposal.reason = Proposal.Status.DECLINED, reason
    return proposal


@contextmanager
def _deciding(
    tournament: Tournament, number: int, host: User, action: str, stages: Collection[str], reason: str = ""
) -> Iterator[Proposal]:
    """Yield a waiting proposal, and then save and log the decision."""
    with host_action(tournament, by=host, action=action, reason=reason, stages=stages) as entry:
        proposal = waiting_proposal(Access(tournament, host), number)
        yield proposal
        proposal.decided_at = timezone.now()
        proposal.save()
        # None of the entrant's words go into the log, so that erasure leaves none behind.
        entry.subject, entry.details = f"entrant {proposal.entrant.number}", {"proposal": number}
        if proposal.question:
            entry.details["key"] = proposal.question.key
