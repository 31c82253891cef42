"""Proposed questions, for the world."""

from competitions.proposals.deciding import accept_proposal, decline_proposal
from competitions.proposals.proposing import propose_question
from scoring.kinds import Binary
from tests.factories import host_of

ROUTES = ["withdraw_proposal", "review_proposal", "decline_proposal", "api_accept_proposal"]
ROUTES += ["api_withdraw_proposal", "api_decline_proposal"]


def add_proposals(tournament, entrant, question, text):
    """One waits, one was declined, and one became `question`. Returns the arguments of their routes."""
    words = {"shape": question.shape, "description": text.format("Because"), "topic": text.format("Ideas")}
    waiting, declined, accepted = (
        propose_question(tournament, by=entrant.user, title=text.format(title), **words)
        for title in ("Waiting", "Declined", "Accepted")
    )
    decline_proposal(tournament, declined.number, host=host_of(tournament), reason=text.format("Vague"))
    # By hand, so that the world has no more questions than its tests expect.
    accepted.status, accepted.question = "accepted", question
    accepted.save()
    return {(route, "number"): [waiting.number, declined.number, accepted.number] for route in ROUTES}


def grow_proposals(tournament, entrant, step):
    proposal = propose_question(tournament, by=entrant.user, title=f"Idea {step}", shape=Binary())
    accept_proposal(tournament, proposal.number, host=host_of(tournament))
