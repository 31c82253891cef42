"""The crowd's row on a board, and its track record."""

import math

import pytest

import scoring
from competitions.formats.questions.crowd import pooling
from competitions.jobs.worker import perform_run
from competitions.models import Run, ScoredCrowd
from competitions.people.entrants import disqualify_entrant
from tests import publishing
from tests.factories import (
    body_of,
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    played_tournament,
    resolve,
    resolve_all,
    work,
)
from tests.pages import figures, says, soup_of

from .calls import API, crowd, disagree, now_says, with_a_record

pytestmark = pytest.mark.django_db


def board(user=None, **query):
    return client_for(user).get(f"{API}leaderboard/", query).json()


def record():
    return client_for().get(f"{API}crowd/").json()["results"]


def played(wait, count=4, **settings):
    """Each question resolves before the next is asked. Returns what the live crowd said on each."""
    cup, entrants, _ = with_a_record(0, **{"crowd": "resolved"} | settings)
    said = []
    for _ in range(count):
        question = make_question(cup)
        disagree(entrants, question), wait()
        said.append(now_says(host_of(cup))[question.key]["probability"])
        wait(), resolve(question, 1), wait(), wait()
    return cup, entrants, said


def test_it_is_scored_on_what_it_said_and_listed_below_those_who_beat_it(wait):
    cup, _, said = played(wait)
    assert said[0] == 0.3 and said == sorted(set(said))
    assert [row["forecast"] for row in record()] == [[each] for each in said]
    assert board()["crowd_score"] == pytest.approx(sum((1 - each) ** 2 for each in said) / 4)
    names = [each.text for each in soup_of(client_for().get("/t/cup/leaderboard/")).select("tbody .name")]
    assert names == ["A", "B", "The crowd", "C", "D", "E", "F", "G"]
    assert [row["rank"] for row in board()["results"]] == [1, 1, 3, 3, 3, 3, 3]
    assert "crowd" not in body_of(client_for().get("/t/cup/leaderboard.csv"))
    publishing.publish(cup), wait()
    assert "crowd" in says(client_for().get("/t/cup/leaderboard/"))


@pytest.mark.parametrize("mechanism", ["womac", "blend"])
def test_against_a_panel_it_scores_as_a_guest_who_said_the_same(wait, mechanism):
    _, _, said = played(wait, mechanism=mechanism)
    sheet = scoring.sheet.sheet_from_matrix([[0.9] * 2 + [0.3] * 5 + [each] for each in said], [1] * 4)
    sheet = scoring.sheet.Sheet(sheet.questions, sheet.forecasts, sheet.outcomes, [False] * 7 + [True])
    assert board()["crowd_score"] == scoring.score_sheet(sheet, mechanism).scores[-1]
    assert board(mechanism="elf")["crowd_score"] is None


def test_a_later_disqualification_or_correction_does_not_change_what_it_said(wait):
    cup, entrants, said = played(wait)
    disqualify_entrant(entrants[0], host=host_of(cup), reason="A second account")
    resolve(cup.questions.get(number=1), 0), wait(), wait()
    assert {row["question"]: row["forecast"][0] for row in record()} == dict(
        zip(cup.questions.values_list("key", flat=True), said, strict=True)
    )


def test_under_checkpoints_it_is_scored_at_each_with_only_the_outcomes_known_by_then(wait):
    cup, entrants, _ = with_a_record(0, options={"checkpoints": 2}, closes_at=in_days(4))
    slow, quick = make_question(cup), make_question(cup, closes_at=in_days(3))
    chances = disagree(entrants, slow)
    disagree(entrants, quick), wait(3 * 86_400), resolve(quick, 1), wait(86_400), resolve(slow, 1), wait()
    later = scoring.crowd_forecast([chances] * 2, [1, math.nan])[1]
    assert board()["crowd_score"] == pytest.approx((3 * 0.7**2 + (1 - later) ** 2) / 4) and later > 0.3
    assert crowd()[-1] == [later]


def test_a_replay_that_would_take_too_long_uses_earlier_weights_and_never_later_ones(wait, monkeypatch):
    monkeypatch.setattr(pooling, "MOST_LESSONS", 2)
    cup, entrants, _ = with_a_record(0)
    for _ in range(4):
        disagree(entrants, question := make_question(cup))
        wait(working=False), resolve(question, 1)
    work()
    assert list(ScoredCrowd.objects.order_by("at").values_list("outcomes", flat=True)) == [0, 0, 2, 2]


def test_the_weights_on_a_public_question_do_not_depend_on_when_a_private_one_ended(wait, monkeypatch):
    monkeypatch.setattr(pooling, "MOST_LESSONS", 2)
    cup, entrants, _ = with_a_record(0)
    for private in False, False, False, False, True:
        disagree(entrants, question := make_question(cup, private=private))
        wait(working=False), resolve(question, 1)
    wait(working=False), work(Run.Kind.SCORING)
    cup.refresh_from_db()
    perform_run(Run.objects.get(arguments__board=str(cup.private_board_id)).pk)  # a second worker was quicker
    public = ScoredCrowd.objects.filter(question__private=False).order_by("at")
    assert [each.outcomes for each in public] == [0, 0, 2, 2]


def test_a_field_of_four_has_no_row_for_its_crowd():
    _, questions, _ = played_tournament()
    resolve_all(questions), work()
    assert board()["crowd_score"] is None and "crowd" not in says(client_for().get("/t/cup/leaderboard/"))


def test_its_track_record_sets_it_beside_the_median_online_weights_and_the_best_entrant(wait):
    cup = make_tournament()
    first, second = make_question(cup), make_question(cup)
    for name, probability in ("Right", 1), ("Wrong", 0):
        entrant = make_entrant(cup, name)
        forecast(entrant, first, probability), forecast(entrant, second, probability)
    wait(), resolve(first, 1), wait(), resolve(second, 1), work(Run.Kind.SCORING)
    assert client_for().get(f"{API}crowd/").json()["updating"]
    assert "updating" in says(client_for().get("/t/cup/crowd/record/"))
    work()
    last, said = record()[1], scoring.crowd_forecast([[1, 0]] * 2, [1, math.nan])[1]
    # η = sqrt(ln 2 / 2), so Right's weight on the second question is 1 / (1 + exp(−η)).
    assert (last["forecast"], last["median"], last["online"]) == (
        [said],
        [0.5],
        [pytest.approx(0.64307, abs=1e-5)],
    )
    regrets = [last[f"{name}regret"] for name in ("", "median_", "online_", "equal_weights_")]
    assert regrets == pytest.approx([0.25 + (1 - said) ** 2, 0.5, 0.25 + 0.35693**2, 0.5], abs=1e-5)
    assert figures(client_for().get("/t/cup/crowd/"), "losses") == {"0.2328", "0.2500", "0.1887", "0.0000"}
