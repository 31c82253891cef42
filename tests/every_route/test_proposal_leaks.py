"""A proposal shows nothing of a question that has not opened, and nothing to other entrants."""

import re
from datetime import timedelta

import pytest
import time_machine
from django.db import transaction

from competitions.jobs.worker import sweep
from competitions.proposals.deciding import accept_proposal, decline_proposal
from competitions.proposals.proposing import propose_question
from tests.factories import NUMERIC, in_days, verified, work

from .test_leaks import START, look
from .world import QUESTIONS, build_world

pytestmark = [pytest.mark.django_db, pytest.mark.either_database]


def test_two_tournaments_that_differ_in_unopened_edits_and_rivals_proposals_look_the_same(smtp):
    def seen(rivals_title, **edits):
        with transaction.atomic(), time_machine.travel(START, tick=False) as clock:
            world = build_world()
            cup, host, rival = world.tournament, verified(world.people["host"]), world.entrants[1].user
            verified(world.people["entrant"])
            accept_proposal(cup, 1, host=host, **edits)
            for title in rivals_title, f"Another {rivals_title}":
                theirs = propose_question(cup, by=rival, title=title, shape=NUMERIC)
            decline_proposal(cup, theirs.number, host=host, reason=rivals_title)
            clock.move_to(in_days(1))
            sweep()
            work()
            mail = {each["To"]: re.sub(r"/opt-out/\S+", "", each.get_content()) for each in smtp.take()}
            world.arguments[QUESTIONS]["number"] = [2, 9]  # the credited question, and the new one
            names = {visit.name for visit in world.visits([QUESTIONS]) if "/cup/" in visit.path}
            responses = look(world, only=names | {"own_data", "home", "api_metaculus_posts"})
            transaction.set_rollback(True)
        return responses, mail

    one, mail = seen("A plain idea", draft=True)
    other, other_mail = seen(
        "A secret idea", title="Reworded", key="k", shape=NUMERIC, opens_at=START + timedelta(days=2)
    )
    assert {request: response for request, response in one.items() if other[request] != response} == {}
    assert "Accepted" in one["entrant", "proposals", 0, "{}"]
    assert mail.keys() == {"ada@example.org", "host@example.org"}
    assert mail["ada@example.org"] == other_mail["ada@example.org"]
    assert mail["host@example.org"] != other_mail["host@example.org"]
