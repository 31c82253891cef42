import pytest

from competitions.models import Run
from tests.factories import (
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

from .calls import Caller, T

BOARD = T + "leaderboard/"


@pytest.fixture
def cup(db):
    tournament, questions, _ = played_tournament()
    resolve_all(questions)
    return tournament


def test_every_board_matches_what_is_stored(cup, host):
    for scope in ("public", "private"):
        for mechanism in ("standard", "womac", "elf", "ftrl"):
            page = host.get(f"{BOARD}?board={scope}&mechanism={mechanism}")
            rows = [(row["forecaster"], row["rank"], row["score"]) for row in page["results"]]
            assert rows == board_rows(cup, scope, mechanism)
            assert (page["board"], page["mechanism"], page["refusal"]) == (scope, mechanism, None)
            assert {row["answered"] for row in page["results"]} == {3 if scope == "public" else 4}


def test_the_default_is_the_official_public_board_and_the_private_one_is_hidden(cup, visitor):
    assert visitor.get(BOARD + "?board=&mechanism=&search=&page=&page_size=") == visitor.get(
        BOARD + "?board=public&mechanism=womac"
    )
    ada = Caller(cup.entrants.get(name="Ada").user)
    for caller, path in ((visitor, BOARD), (ada, BOARD), (ada, BOARD + "me/")):
        assert caller.refused("GET", path + "?board=private") == (404, "not_found")
    assert visitor.refused("GET", BOARD + "?mechanism=luck") == (400, "invalid", "mechanism")


def test_pages_link_up_and_a_search_keeps_true_ranks(cup, visitor):
    first = visitor.get(BOARD + "?mechanism=standard&page_size=3")
    second = visitor.client.get(first["next"]).json()
    assert (first["count"], first["previous"], second["next"]) == (4, None, None)
    assert [row["forecaster"] for row in first["results"] + second["results"]] == ["Ada", "Ben", "Cy", "Di"]
    assert visitor.listed(BOARD + "?mechanism=standard&search=cY", "rank") == [3]


def test_movement_and_other_ranks_follow_a_new_board(cup, visitor):
    standard = BOARD + "?mechanism=standard"
    before = visitor.get(standard)
    for question, outcome in zip(cup.questions.all(), (0, 1, 0), strict=False):
        resolve(question, outcome)
    assert visitor.get(standard) == before | {"updating": True}

    work(Run.Kind.SCORING)
    after = visitor.get(standard)
    assert after["revision"] > before["revision"]
    assert [(row["number"], row["movement"]) for row in after["results"]] == [
        (4, 3),
        (3, 1),
        (2, -1),
        (1, -3),
    ]
    womac = {name: rank for name, rank, _ in board_rows(cup, "public", "womac")}
    assert {row["forecaster"]: row["other_ranks"]["womac"] for row in after["results"]} == womac


def test_own_entry(cup):
    cy = Caller(cup.entrants.get(name="Cy").user)
    own = cy.get(BOARD + "me/?mechanism=standard")
    assert (own["position"], own["entry"]) == (3, cy.get(BOARD + "?mechanism=standard")["results"][2])
    assert Caller(make_entrant(cup, "Late").user).refused("GET", BOARD + "me/") == (404, "not_found")


def test_a_mechanism_that_cannot_score_the_board_says_why(visitor):
    cup = make_tournament()
    question = make_question(cup, shape=NUMERIC)
    forecast(make_entrant(cup), question, 10)
    resolve(question, 12)
    work(Run.Kind.SCORING)
    page = visitor.get(BOARD + "?mechanism=peer_log")
    assert page["mechanism"] == "standard"
    assert "needs binary or choice" in page["refusal"]


def test_a_board_with_no_questions_is_empty(db, visitor):
    tournament, questions, _ = played_tournament()
    assert visitor.get(BOARD)["revision"] == 0
    resolve(questions[0], 1)
    Caller(host_of(tournament)).ok("DELETE", T + "questions/1/resolution/")
    work(Run.Kind.SCORING)
    page = visitor.get(BOARD)
    assert (page["count"], page["results"], page["updating"], page["mechanism"]) == (0, [], False, "womac")


def test_a_host_retries_a_failed_run(cup, host):
    run = cup.runs.get(kind=Run.Kind.SCORING)
    assert host.refused("POST", f"{T}runs/{run.pk}/retry/") == (409, "not_failed")
    cup.runs.filter(pk=run.pk).update(state=Run.State.FAILED, error="Out of memory")
    assert host.listed(T + "runs/?state=failed", "error") == ["Out of memory"]
    host.ok("POST", f"{T}runs/{run.pk}/retry/")
    assert host.listed(T + "runs/?kind=scoring", "state") == ["pending", "failed"]
