"""A series of 50 published tournaments of 10,000 people each, inside a scratch site."""

import numpy as np
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils import timezone

from competitions.models import Archive, Board, Ranking, Result, Seal, Series, Tournament
from competitions.models.boards import INTEGERS
from competitions.series.hosting import prepare_table
from competitions.series.members import forget_members
from competitions.tournaments.settings import create_tournament

from .page_costs import print_beside_a_board
from .seeding import account, settle

TOURNAMENTS, PEOPLE = 50, 10_000
ENTER = """
    INSERT INTO competitions_entrant (tournament_id, number, user_id, name, folded_name, email, claimable,
        team_token, is_bot, status, reason, joined_at, "group", walked_in)
    SELECT %s, id, id, username, username, '', false, '', false, 'active', '', date_joined, '', false
    FROM auth_user WHERE id <= %s
"""
AGREE = """
    INSERT INTO competitions_seriesconsent (series_id, tournament_id, user_id, agreed, at)
    SELECT %s, %s, id, id %% 10 > 0, date_joined FROM auth_user WHERE id <= %s
"""


def for_a_visitor() -> None:
    _measure(None)


def for_an_entrant() -> None:
    _measure("person1")


def for_a_host() -> None:
    _measure("host")


def _measure(reader: str | None) -> None:
    """The first view follows a change of mind, so it gathers one tournament's members again."""
    series = _fill()
    settle()
    prepare_table(series)
    forget_members([series.parts.all()[0].tournament])
    paths = [f"{series.get_absolute_url()}?page={page}" for page in range(1, 200, 7)]
    print_beside_a_board(User.objects.filter(username=reader).first(), paths)


@transaction.atomic
def _fill() -> Series:
    """Nine people in ten agree to be linked, and the best 40 results count."""
    User.objects.bulk_create(User(username=f"person{number}") for number in range(1, PEOPLE + 1))
    host, rng = account("host"), np.random.default_rng(1)
    series = Series.objects.create(slug="league", title="Simulated", best=40, owner=host)
    for number in range(TOURNAMENTS):
        tournament = create_tournament(host=None, slug=f"round-{number}", simulated=True, title="Simulated")
        tournament.hosts.create(user=host)
        series.parts.create(tournament=tournament)
        with connection.cursor() as cursor:
            cursor.execute(ENTER, [tournament.pk, PEOPLE])
            cursor.execute(AGREE, [series.pk, tournament.pk, PEOPLE])
        _publish(tournament, np.append(0, 1 + rng.permutation(PEOPLE)))
    return series


def _publish(tournament: Tournament, ranks: np.ndarray) -> None:
    """Only as much of a result as a series reads."""
    now, own = timezone.now(), {"tournament": tournament}
    lists = dict.fromkeys(["options", "questions", "excluded", "barred", "refusals"], ())
    board = Board.objects.create(scope="private", revision=1, **own, **lists)
    Ranking.objects.create(
        board=board, mechanism="standard", options={}, ranks=ranks.astype(INTEGERS).tobytes()
    )
    inputs, bundle = (Archive.objects.create(size=0, **own) for _ in range(2))
    seal = Seal.objects.create(number=1, version=1, sealed_at=now, inputs=inputs, board=board, **own)
    lists = dict.fromkeys(["places", "passed_over", "contenders"], ())
    Result.objects.create(
        version=1, seal=seal, bundle=bundle, published_at=now, mechanism="standard", **own, **lists
    )
    Tournament.objects.filter(pk=tournament.pk).update(
        stage="published", sealed_at=now, published_at=now, last_entrant_number=PEOPLE
    )
