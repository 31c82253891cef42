"""Put a simulated live round in a scratch site's database. benchmarks.live runs this inside the site."""

import json
from decimal import Decimal

from competitions.formats.questions.writing import create_question
from competitions.tournaments.settings import create_tournament
from scoring.kinds import Binary, Choice, Numeric

from .seeding import SPREAD, account, credentials


def seed_round(slug: str) -> None:
    """It has a draft of each kind, under the live preset's rules. Prints its host's credentials."""
    host = account("host", is_superuser=True)
    tournament = create_tournament(
        host=host,
        slug=slug,
        simulated=True,
        title="Simulated",
        mechanism="standard",
        walk_ins=True,
        crowd="closed",
        options={"min_coverage": 0},
    )
    for shape in Binary(), Choice(("Red", "Green", "Blue")), Numeric(upper=Decimal(100)), SPREAD:
        create_question(tournament, host=host, title=f"Simulated {shape.kind}", shape=shape, draft=True)
    print(json.dumps(credentials(host)))
