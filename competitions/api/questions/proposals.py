from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from ...core import limits
from ...formats.questions.status import see
from ...models import Proposal
from ...people.access import Access
from ...proposals.deciding import accept_proposal, decline_proposal
from ...proposals.proposing import HOSTS_CHOICES, propose_question, withdraw_proposal
from ...proposals.reading import SeenProposal, proposal_numbered, see_proposal, visible_proposals
from ..base import Endpoint, Who, operation
from ..fields import Body, Choice, Moment, Text
from ..paging import Paged, page_of, paged
from .questions import (
    AskingSerializer,
    NewQuestionSerializer,
    QuestionSerializer,
    with_changed_shape,
    with_shape,
)


class NewProposalSerializer(NewQuestionSerializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {name: field for name, field in super().get_fields().items() if name not in HOSTS_CHOICES}


class AcceptanceSerializer(NewQuestionSerializer):
    title = Text(limits.TITLE_LENGTH, required=False, allow_blank=False)


class DecliningSerializer(Body):
    reason = Text(limits.NOTE_LENGTH, help_text="The proposer reads it.")


class ProposalSerializer(AskingSerializer):
    number = serializers.IntegerField(help_text="Its name in addresses.")
    closes_at = Moment(allow_null=True, help_text="The close that its proposer suggests.")
    proposed_by = serializers.CharField(help_text="The entry's name.")
    proposed_at = Moment()
    status = Choice(Proposal.Status.values)
    decided_at = Moment(allow_null=True)
    reason = serializers.CharField(help_text="Why it was declined.")
    question = serializers.IntegerField(
        allow_null=True, help_text="The number of the question that it became, once you can see that."
    )
    question_deleted = serializers.BooleanField(help_text="It was accepted, and a host then deleted that.")

    def to_representation(self, seen: SeenProposal) -> Any:
        more = {
            "proposed_by": seen.proposal.entrant.name,
            "question": seen.question and seen.question.number,
            "question_deleted": seen.proposal.question_deleted,
        }
        return super().to_representation(vars(seen.proposal) | more)


class ProposalFilter(Paged):
    status = Choice(Proposal.Status.values, required=False)


class Proposals(Endpoint):
    @operation(
        "list_proposals",
        Who.FORECASTER,
        query=ProposalFilter(),
        returns=page_of(ProposalSerializer),
        bots=False,
    )
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """Your own and your team's, newest first and as they were written. A host gets everyone's."""
        found = visible_proposals(access)
        if "status" in query:
            found = found.filter(status=query["status"])
        return paged(request, found, lambda page: [_shown(access, each) for each in page])

    @operation(
        "propose_question",
        Who.ENTRANT,
        body=NewProposalSerializer(),
        returns=ProposalSerializer,
        status=201,
        bots=False,
    )
    def post(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """Send a question to the hosts, if the tournament has `allow_proposals`."""
        return _shown(access, propose_question(access.tournament, by=request.user, **with_shape(body)))


class ProposalWithdrawal(Endpoint):
    @operation("withdraw_proposal", Who.ENTRANT, returns=ProposalSerializer, bots=False)
    def post(self, request: Request, access: Access, number: int) -> Any:
        """Take back a proposal of yours that is still waiting."""
        return _shown(access, withdraw_proposal(access.tournament, number, by=request.user))


class ProposalAcceptance(Endpoint):
    @operation(
        "accept_proposal", Who.HOST, body=AcceptanceSerializer(), returns=QuestionSerializer, status=201
    )
    def post(self, request: Request, access: Access, number: int, body: dict[str, Any]) -> Any:
        """Add it as a question. Any field that you give replaces the proposed one, so `{}` changes none."""
        edits = with_changed_shape(proposal_numbered(access, number), body)
        question = accept_proposal(access.tournament, number, host=request.user, **edits)
        return QuestionSerializer(see(access, question)).data


class ProposalDeclining(Endpoint):
    @operation("decline_proposal", Who.HOST, body=DecliningSerializer(), returns=ProposalSerializer)
    def post(self, request: Request, access: Access, number: int, body: dict[str, Any]) -> Any:
        """Turn down a waiting proposal, with a reason."""
        return _shown(access, decline_proposal(access.tournament, number, host=request.user, **body))


def _shown(access: Access, proposal: Proposal) -> Any:
    return ProposalSerializer(see_proposal(access, proposal)).data
