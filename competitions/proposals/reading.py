"""Proposals as one person may see them."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils import timezone

from ..formats.questions.status import UNOPENED, forecasting_status
from ..models import Entrant, Proposal, Question
from ..people.access import Access

# Removing an entrant clears away all that they have left for the hosts to read.
FOR_HOSTS_TO_DECIDE = Q(status=Proposal.Status.WAITING, entrant__status=Entrant.Status.ACTIVE)


@dataclass(frozen=True)
class SeenProposal:
    proposal: Proposal
    question: Question | None  # what it became, if the reader may see that yet


def visible_proposals(access: Access) -> QuerySet[Proposal]:
    """An entrant's own and their team's, or everyone's for a host. Pass each through `see_proposal`."""
    proposals = access.tournament.proposals.select_related("entrant", "question")
    if access.is_host:
        return proposals.filter(FOR_HOSTS_TO_DECIDE | ~Q(status=Proposal.Status.WAITING))
    return proposals.filter(entrant=access.entrant)


def see_proposal(access: Access, proposal: Proposal) -> SeenProposal:
    question = proposal.question
    unopened = question and forecasting_status(question, access.tournament, timezone.now()) in UNOPENED
    return SeenProposal(proposal, None if unopened and not access.is_host else question)


def proposal_numbered(access: Access, number: int) -> Proposal:
    proposal = visible_proposals(access).filter(number=number).first()
    if proposal is None:
        raise Http404("No such proposal.")
    return proposal
