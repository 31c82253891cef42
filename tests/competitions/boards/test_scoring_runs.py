import numpy as np
import pytest
from django.db import IntegrityError, transaction

import scoring
from competitions import signals
from competitions.boards.reading import load_board, rank_history
from competitions.formats.questions.resolutions import annul_question, unresolve_question
from competitions.models import Board, Forecast, Ranking, Resolution, Run
from competitions.people.entrants import approve_entrant, disqualify_entrant, label_bot
from tests.factories import (
    CHOICE,
    NUMERIC,
    board_rows,
    forecast,
    host_of,
    make_entrant,
    make_question,
    make_tournament,
    played_tournament,
    resolve,
    resolve_all,
    work,
)

pytestmark = pytest.mark.django_db

BELIEFS = np.array([[0.9, 0.7, 0.5, 0.2], [0.1, 0.3, 0.6, 0.8], [0.8, 0.6, 0.4, 0.3], [0.7, 0.9, 0.3, 0.1]])
OUTCOMES = [1, 0, 1, 1]
NAMES = ["Ada", "Ben", "Cy", "Di"]


def scores_by_name(*arguments):
    return {name: score for name, _, score in board_rows(*arguments)}


def expected(rows, mechanism, columns=(0, 1, 2, 3)):
    result = scoring.score(BELIEFS[np.ix_(rows, columns)], [OUTCOMES[row] for row in rows], mechanism)
    return dict(zip((NAMES[column] for column in columns), result.scores, strict=True))


@pytest.mark.parametrize("mechanism", scoring.registry.mechanisms())
def test_each_board_is_scored_from_its_own_questions_alone(mechanism):
    tournament, questions, _ = played_tournament()
    resolve_all(questions)
    assert scores_by_name(tournament, "public", mechanism) == expected([0, 1, 2], mechanism)
    assert scores_by_name(tournament, "private", mechanism) == expected([0, 1, 2, 3], mechanism)


def test_the_private_board_can_cover_private_questions_alone():
    tournament, questions, _ = played_tournament(final_scope="private")
    resolve_all(questions)
    assert board_rows(tournament, "private") == [
        ("Ben", 1, 0.01),
        ("Ada", 2, 0.09),
        ("Cy", 3, 0.49),
        ("Di", 4, 0.81),
    ]


def test_kinds_mix_and_a_skipped_question_counts_as_neutral():
    tournament = make_tournament()
    colour, amount = make_question(tournament, shape=CHOICE), make_question(tournament, shape=NUMERIC)
    ada, ben = make_entrant(tournament, "Ada"), make_entrant(tournament, "Ben")
    forecast(ada, colour, 0.8, 0.2, 0)
    forecast(ada, amount, 130)
    forecast(ben, colour, 0, 1, 0)
    resolve(colour, "red")
    resolve(amount, 900)  # past the range, so it counts as 150
    assert board_rows(tournament) == [("Ada", 1, pytest.approx(0.025)), ("Ben", 2, 0.625)]


def test_a_burst_of_changes_shares_one_run_that_records_its_device():
    tournament, questions, _ = played_tournament()
    resolve_all(questions)
    run = tournament.runs.get(kind=Run.Kind.SCORING)
    assert (run.revision, run.state) == (4, "done")
    assert run.device.startswith(("cpu", "cuda"))


def test_undoing_a_change_restores_every_array_exactly():
    def arrays():
        work(Run.Kind.SCORING)
        tournament.refresh_from_db()
        rankings = tournament.public_board.rankings.all()
        return {
            each.mechanism: [bytes(each.order), bytes(each.scores), bytes(each.ranks)] for each in rankings
        }

    tournament, questions, _ = played_tournament()
    resolve_all(questions)
    original = arrays()
    resolve(questions[0], 0)
    assert arrays() != original
    unresolve_question(questions[0], host=host_of(tournament))
    resolve(questions[0], 1)
    assert arrays() == original


def test_annulled_questions_and_disqualified_entrants_exist_for_nobody():
    tournament, questions, entrants = played_tournament()
    host = host_of(tournament)
    resolve_all(questions)
    annul_question(questions[1], host=host, reason="Ambiguous")
    disqualify_entrant(entrants[0], host=host, reason="Two accounts")
    assert scores_by_name(tournament, "private", "womac") == expected([0, 2, 3], "womac", (1, 2, 3))
    approve_entrant(entrants[0], host=host)
    assert scores_by_name(tournament, "private", "womac") == expected([0, 2, 3], "womac")


def test_guests_get_a_score_but_no_rank_and_move_nobody():
    tournament, questions, entrants = played_tournament()
    forecast(make_entrant(tournament, "Rare"), questions[0], 1)
    make_entrant(tournament, "Silent")
    label_bot(entrants[3], True, host=host_of(tournament), reason="It said so")
    resolve_all(questions)
    rows = board_rows(tournament, "public", "womac")
    assert [(name, rank) for name, rank, _ in rows[3:]] == [("Di", None), ("Rare", None)]
    assert {name: score for name, _, score in rows[:3]} == expected([0, 1, 2], "womac", (0, 1, 2))
    assert len(board_rows(tournament, "public", "ftrl")) == 3


def test_a_private_resolution_leaves_the_public_board_and_its_counter_alone():
    tournament, questions, _ = played_tournament()
    resolve_all(questions[:3])
    before = (tournament.public_board_id, tournament.public_revision)
    resolve_all(questions[3:])
    assert (tournament.public_board_id, tournament.public_revision) == before


@pytest.mark.parametrize("entrants", [0, 1, 2])
def test_tiny_fields_store_no_nan_and_say_why_womac_is_missing(entrants):
    tournament = make_tournament()
    questions = [make_question(tournament) for _ in range(2)]
    for number in range(entrants):
        forecast(make_entrant(tournament, f"Entrant {number}"), questions[0], number)
    resolve_all(questions)
    board = load_board(tournament.public_board_id)
    assert "3 ranked entrants" in board.refusals["womac"]
    assert len(board.rankings["standard"].order) == entrants
    assert all(np.isfinite(standings.scores).all() for standings in board.rankings.values())


def test_rank_history_survives_the_dropping_of_old_workings():
    tournament, questions, entrants = played_tournament()
    for outcome in (1, 0, 1):
        resolve_all(questions[:1], [outcome])
    assert [rank for _, rank in rank_history(entrants[0], "standard")] == [1, 4, 1]
    assert rank_history(make_entrant(tournament, "Newcomer"), "standard") == []
    standard = Ranking.objects.filter(board__scope="public", mechanism="standard").order_by("board__revision")
    assert [ranking.workings is not None for ranking in standard] == [False, True, True]


@pytest.mark.parametrize(
    ("model", "change"),
    [
        (Forecast, {"packed": "1"}),
        (Forecast, {"made_at": None}),
        (Resolution, {"outcome": "no"}),
        (Board, {"answered": b""}),
        (Ranking, {"ranks": b""}),
    ],
)
def test_the_database_itself_refuses_to_rewrite_history(model, change):
    resolve_all(played_tournament()[1])
    with pytest.raises(IntegrityError, match="never change"), transaction.atomic():
        model.objects.update(**change)


def test_signals_follow_the_commit_and_a_failing_receiver_breaks_nothing(django_capture_on_commit_callbacks):
    heard = []

    def receiver(signal, **arguments):
        heard.append(signal)
        raise RuntimeError("A host project's fault")

    tournament, questions, entrants = played_tournament()
    sent = [signals.forecast_accepted, signals.question_resolved, signals.board_updated]
    for signal in sent:
        signal.connect(receiver)
    with django_capture_on_commit_callbacks(execute=True):
        forecast(entrants[0], questions[0], 1)
        resolve_all(questions[:1])
        assert heard == []
    for signal in sent:
        signal.disconnect(receiver)
    assert heard == [*sent, signals.board_updated]
    assert board_rows(tournament)[0] == ("Ada", 1, 0)


def test_old_boards_are_pruned_to_what_rank_history_needs():
    tournament, questions, entrants = played_tournament()
    for round_number in range(8):
        resolve_all(questions[:2], [round_number % 2, 0])
    work()
    assert tournament.boards.filter(scope="private").count() == 5
    oldest = tournament.boards.filter(scope="public").earliest("revision")
    assert set(oldest.rankings.values_list("mechanism", flat=True)) == {"standard", "womac"}
    assert len(rank_history(entrants[0], "womac")) == 8
