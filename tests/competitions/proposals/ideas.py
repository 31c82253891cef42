from competitions.proposals.proposing import propose_question
from scoring.kinds import Binary


def propose(entrant, title="Will it rain?", *, by=None, **fields):
    fields = {"shape": Binary()} | fields
    return propose_question(entrant.tournament, by=by or entrant.user, title=title, **fields)
