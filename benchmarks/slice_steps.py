"""Slices of a large board, inside a scratch site."""

from itertools import product

from django.db.models.functions import Mod
from django.utils import timezone

from competitions.formats.questions.resolutions import resolve_question
from competitions.tournaments.settings import update_tournament
from tests.factories import work

from .page_costs import print_beside_a_board
from .seeding import account, fill
from .simulated import SLUG, Plan

TOPICS, GROUPS = [f"topic{at}" for at in range(10)], [f"group{at}" for at in range(5)]


def slices() -> None:
    host, plan = account("host", is_superuser=True), Plan()
    tournament = fill(SLUG, plan, host, [])
    update_tournament(tournament, host=host, groups=GROUPS)
    for rows, field, names in (tournament.questions, "topic", TOPICS), (tournament.entrants, "group", GROUPS):
        for at, name in enumerate(names):
            rows.alias(turn=Mod("number", len(names))).filter(turn=at).update(**{field: name})
    tournament.questions.update(private=False)
    for question in tournament.questions.all():
        outcome = plan.outcome_of(question.number)
        resolve_question(question, host=host, outcome=outcome, known_at=timezone.now(), confirmed=True)
    work()
    cuts = product([*TOPICS[:4], ""], [*GROUPS[:3], ""])
    paths = [f"/t/{SLUG}/leaderboard/?topic={topic}&group={group}" for topic, group in cuts if topic or group]
    print_beside_a_board(None, paths)
