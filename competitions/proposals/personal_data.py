"""The questions that a person has proposed."""

from typing import Any

from ..core.features import PersonalData
from ..core.options_and_ranges import SHAPE_FIELDS
from ..models import Entrant, Proposal, User

TOLD = ("number", "title", "description", "topic", *SHAPE_FIELDS, "status", "reason")
TIMES = ("closes_at", "proposed_at", "decided_at")


class OwnProposals(PersonalData):
    """Erasure deletes them, and so the credit. A question that was made from one is the hosts', and stays."""

    models = (Proposal,)

    def of_account(self, user: User) -> dict[str, Any]:
        own = Proposal.objects.filter(author=user).order_by("id").values("tournament__slug", *TOLD, *TIMES)
        return {
            "proposals": [
                {"tournament": each["tournament__slug"]}
                | {name: each[name] for name in TOLD}
                | {name: each[name] and each[name].isoformat() for name in TIMES}
                for each in own
            ]
        }

    def erase_account(self, user: User) -> None:
        Proposal.objects.filter(author=user).delete()

    def join_team(self, entrant: Entrant, team: Entrant) -> None:
        entrant.proposals.update(entrant=team)

    def leave_team(self, team: Entrant, entrant: Entrant) -> None:
        team.proposals.filter(author=entrant.user_id).update(entrant=entrant)
