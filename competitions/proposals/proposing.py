"""What an entrant does: proposing a question, and withdrawing it."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from scoring.kinds import Shape

from ..core import limits
from ..core.errors import Conflict, Forbidden, Refusal
from ..core.locks import lock_row
from ..formats.questions.writing import check_kinds, checked_shape_columns
from ..models import Proposal, Tournament, User
from ..people.access import Access
from ..tournaments.amendments import check_fields
from ..tournaments.closes import require_future
from .reading import proposal_numbered

HOSTS_CHOICES = ("key", "private", "draft", "opens_at")  # the fields of a question that a proposal lacks


@transaction.atomic
def propose_question(tournament: Tournament, *, by: User, shape: Shape, **fields: Any) -> Proposal:
    """Store a proposal, from the fields of `create_question` less `HOSTS_CHOICES`."""
    lock_row(tournament)  # which holds up no forecast
    access = Access(tournament, by)
    if obstacle := obstacle_to_proposing(access):
        raise obstacle
    tournament.last_proposal_number += 1
    proposal = Proposal(
        tournament=tournament,
        number=tournament.last_proposal_number,
        entrant=access.entrant,
        author=by,
        proposed_at=timezone.now(),
        **checked_shape_columns(shape),
        **fields,
    )
    check_fields(proposal)
    check_kinds(tournament, {proposal.kind})
    require_future(proposal.closes_at)
    twins = tournament.proposals.filter(entrant=access.entrant, title=proposal.title)
    if twins.filter(status=Proposal.Status.WAITING).exists():
        raise Conflict("already_proposed", "You have already proposed this question.", item="title")
    proposal.save()
    tournament.save(update_fields=["last_proposal_number"])
    return proposal


@transaction.atomic
def withdraw_proposal(tournament: Tournament, number: int, *, by: User) -> Proposal:
    lock_row(tournament)
    access = Access(tournament, by)
    if not access.is_member:
        raise Forbidden("not_an_entrant", "Only its proposer can withdraw a proposal.")
    proposal = waiting_proposal(access, number)
    proposal.status = Proposal.Status.WITHDRAWN
    proposal.save(update_fields=["status"])
    return proposal


def obstacle_to_proposing(access: Access) -> Refusal | None:
    """Why this person cannot propose a question now, if they cannot."""
    tournament = access.tournament
    if not access.can_forecast:
        return Forbidden("not_an_entrant", "Only an active entrant can propose a question.")
    if tournament.sealed_at:
        return Conflict("wrong_stage", "This tournament has ended, so it takes no more proposals.")
    if not tournament.allow_proposals:
        return Conflict("no_proposals", "The hosts are not taking proposals.")
    own = tournament.proposals.filter(entrant=access.entrant)
    if own.filter(status=Proposal.Status.WAITING).count() >= limits.WAITING_PROPOSALS:
        return Conflict(
            "too_many_waiting",
            f"You can have {limits.WAITING_PROPOSALS} proposals waiting at once. "
            "To propose another, withdraw one or wait for the hosts' answer.",
        )
    if own.filter(proposed_at__gt=timezone.now() - timedelta(days=1)).count() >= limits.PROPOSALS_A_DAY:
        message = f"You can propose {limits.PROPOSALS_A_DAY} questions in 24 hours. Try again tomorrow."
        return Conflict("too_many_proposals", message)
    return None


def waiting_proposal(access: Access, number: int) -> Proposal:
    """Call it under the tournament's lock, so that a proposal is settled only once."""
    proposal = proposal_numbered(access, number)
    if proposal.status != Proposal.Status.WAITING:
        raise Conflict("not_waiting", f"This proposal has already been {proposal.status}.")
    return proposal
