"""Under each crowd rule, nobody can tell apart two seasons that differ only in what it hides from them."""

import re
from datetime import timedelta

import pytest
import time_machine
from django.db import transaction

from competitions.jobs.worker import sweep
from competitions.models import Run
from tests.factories import make_entrant, resolve, verified, work

from .test_leaks import START, look
from .with_discussion import answer_ada, discuss, whisper
from .world import QUESTIONS, answer, build_world, resolve_public

pytestmark = [pytest.mark.django_db, pytest.mark.either_database]

PRIVATE = ["private", "private colour", "private, closing soon"]
# The test of every route covers the rest, under the default rule.
ROUTES = "tournament question crowd forecast own_record api_questions api_crowd api_live_crowd api_reasoning"
ROUTES += " crowd_csv crowd_embed crowd_record api_crowd_forecasts leaderboard api_metaculus_post"
ROUTES += " live_step"


def season(rule, secrets, roles, only=ROUTES):
    """Five more entrants answer everything. `secrets` says what is different about this season."""
    with transaction.atomic(), time_machine.travel(START, tick=False) as clock:
        world = build_world(mechanism="standard", crowd=rule, options={"checkpoints": 10})
        world.people["newcomer"] = make_entrant(world.tournament, "New").user
        others, seen = [make_entrant(world.tournament, f"Other {number}") for number in range(5)], {}
        for day in 1, 2, 5:
            clock.move_to(START + timedelta(days=day))
            for key in [*PRIVATE, "first", "open"] if day == 1 else ["private", "open"]:
                for place, entrant in enumerate(others):
                    # They disagree, so that any outcome which counted would move their weights.
                    chance = day / 10 + 0.3 * (key in secrets) + place / 25
                    why = "Secret" if "reasoning" in secrets and key != "first" else "Plain"
                    answer(entrant, world.questions[key], round(chance, 2), reasoning=why)
            if day == 2:
                resolve_public(world)
                if "public outcome" in secrets:
                    resolve(world.questions["first"], 0)
                if "outcomes" in secrets:
                    resolve(world.questions["private"], 1, known_at=START + timedelta(hours=30))
                    resolve(world.questions["private, closing soon"], 0)
            for _ in range(2):  # a board, and then the weights that follow it
                clock.shift(timedelta(minutes=1))
                sweep()
                work(*Run.Kind.values)
        if "a few" in secrets:
            for entrant in others[:4]:
                answer(entrant, world.questions["open"], 0.99)
        clock.shift(timedelta(minutes=5))
        sweep()
        work(*Run.Kind.values)
        for role in roles:
            seen[role] = look(world, roles=[role], only=only.split())
        transaction.set_rollback(True)
    return seen


@pytest.mark.parametrize(
    ("rule", "see_the_open_crowd"),
    [
        ("resolved", {"observer"}),
        ("closed", {"observer"}),
        ("answered", {"observer", "entrant"}),
        ("always", {"observer", "entrant", "newcomer", "visitor"}),
    ],
)
def test_each_rule_shows_the_open_crowd_to_exactly_those_it_names_and_nothing_else(rule, see_the_open_crowd):
    roles = ["visitor", "newcomer", "entrant", "observer"]
    plain = season(rule, [], roles)

    def notice(secrets):
        other = season(rule, secrets, roles)
        return {role for role in roles if other[role] != plain[role]}

    assert notice(["open"]) == see_the_open_crowd
    assert notice([*PRIVATE, "outcomes", "reasoning", "a few"]) == {"observer"}
    if rule == "resolved":
        assert notice(["reasoning"]) == notice(["a few"]) == {"observer"}


def test_the_crowds_weights_follow_public_outcomes_and_no_private_one():
    roles = ["visitor", "entrant", "observer"]
    assert season("always", ["outcomes"], roles) == season("always", [], roles)
    plain, other = (season("always", each, roles, "api_crowd_forecasts") for each in ([], ["public outcome"]))
    assert all(plain[role] != other[role] for role in roles)


@pytest.mark.parametrize(
    ("rule", "read_the_open_thread"),
    [
        ("resolved", set()),
        ("closed", set()),
        ("answered", {"observer", "entrant", "mail"}),
        ("always", {"observer", "entrant", "mail", "newcomer", "visitor"}),
    ],
)
def test_each_rule_shows_comments_and_mails_replies_to_exactly_those_it_names(
    rule, read_the_open_thread, smtp
):
    routes = "discussion comment question api_comments api_question_comments own_data"

    def seen_after(secret):
        with transaction.atomic():
            secret()
            sweep()
            work()
            seen = {role: look(world, roles=[role], only=routes.split()) for role in roles}
            seen["mail"] = [re.sub(r"/opt-out/\S+", "", each.get_content()) for each in smtp.take()]
            transaction.set_rollback(True)
        return seen

    def notice(secret):
        return {who for who, seen in seen_after(secret).items() if seen != plain[who]}

    with time_machine.travel(START, tick=False):
        world = build_world(mechanism="standard", crowd=rule)
        world.people["newcomer"] = make_entrant(world.tournament, "New").user
        world.arguments[QUESTIONS]["number"] = [world.questions[key].number for key in ("open", "private")]
        verified(world.people["entrant"])
        answer(world.entrants[1], world.questions["open"], 0.5)
        roles = ["visitor", "newcomer", "entrant", "observer"]
        plain = seen_after(lambda: None)
        assert notice(lambda: discuss(world, world.questions["open"])) == read_the_open_thread
        # The private questions are open, and hide their crowds under every rule.
        assert notice(lambda: answer_ada(world, None)) == {"observer"}
        assert notice(lambda: whisper(world)) == set()
