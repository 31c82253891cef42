"""One person's 10,000 scored forecasts, in a scratch site."""

from datetime import timedelta

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from competitions.boards.scored import ranking_fields
from competitions.formats.questions.forecasts.taking import insert_forecasts
from competitions.models import Board, Entrant, Question, Ranking, ScoredCrowd, Tournament
from competitions.track_records.sharing import share_record
from scoring import score_all
from scoring.grid import SCALE
from scoring.sheet import sheet_from_matrix

from .page_costs import print_beside_a_board
from .seeding import BEGAN, account
from .simulated import CHANCES, ENTRANTS, HAPPENED

FORECASTS, TOPICS = 10_000, 30


def a_few_large() -> None:
    _measure(tournaments=4)


def many_small() -> None:
    _measure(tournaments=500)


def _measure(tournaments: int) -> None:
    """Each tournament's board ranks a whole field, but only this person's forecasts are stored."""
    person, rng = account("person"), np.random.default_rng(0)
    field = sheet_from_matrix(rng.random((2, min(ENTRANTS, 200_000 // tournaments))), np.array([0, 1]))
    ranking = ranking_fields("standard", score_all(field, {}, device="cpu")["standard"])  # type: ignore[arg-type]
    with transaction.atomic():
        slugs = [_play(person, place, FORECASTS // tournaments, ranking, rng) for place in range(tournaments)]
    shared = share_record(person, name="Simulated", tournaments=slugs).get_absolute_url()
    pages = [f"{path}?page={page}" for path in ("/account/record/", shared) for page in (1, 2, 3)]
    print_beside_a_board(person, pages)


def _play(person: User, place: int, size: int, ranking: dict[str, object], rng: np.random.Generator) -> str:
    tournament = Tournament.objects.create(
        slug=f"round-{place}", title=f"Round {place}", mechanism="standard", simulated=True
    )
    entrant = Entrant.objects.create(tournament=tournament, number=1, user=person, name="Simulated")
    questions = Question.objects.bulk_create(
        Question(
            tournament=tournament, number=n, key=f"q{n}", title=f"Question {n}", topic=f"Topic {n % TOPICS}"
        )
        for n in range(1, size + 1)
    )
    cutoffs = [BEGAN - timedelta(days=days) for days in rng.uniform(0, 1_000, size).tolist()]
    own, crowd = np.rint(SCALE * rng.normal(CHANCES[:size], [[0.2], [0.1]]).clip(0, 1)).astype(int).tolist()
    insert_forecasts(
        (entrant.pk, each.pk, str(said), at - timedelta(days=1), "")
        for each, said, at in zip(questions, own, cutoffs, strict=True)
    )
    ScoredCrowd.objects.bulk_create(
        ScoredCrowd(question=each, at=at, owners=100, rows=[said], median=[said])
        for each, said, at in zip(questions, crowd, cutoffs, strict=True)
    )
    ended = [
        {"number": n, "outcome": "yes" if HAPPENED[n] else "no", "cutoff": at.isoformat()}
        for n, at in enumerate(cutoffs, 1)
    ]
    nobody = {"excluded": [], "barred": [], "refusals": {}, "answered": b""}
    board = Board.objects.create(
        tournament=tournament, scope="public", revision=1, options={}, questions=ended, **nobody
    )
    Ranking.objects.create(board=board, **ranking)
    tournament.public_board = board
    tournament.save(update_fields=["public_board"])
    return tournament.slug
