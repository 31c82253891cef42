"""A host answers through the usual doors, and gets a score that counts for nothing."""

import csv
from io import StringIO

import pytest
from django.db import transaction

from competitions.models import Entrant, Forecast, Tournament
from competitions.people.entrants import approve_entrant, withdraw_administrator
from competitions.people.entry import take_role
from competitions.people.invitations import create_invitation, remove_host
from competitions.people.names import rename_user
from competitions.people.own_data import delete_own_data, own_data
from competitions.tournaments.settings import update_tournament
from scoring import registry
from scoring.results import verify
from tests import publishing
from tests.competitions.api.calls import Caller, T
from tests.competitions.formats.submissions.worlds import make_test_set
from tests.competitions.publishing.worlds import bundle_of
from tests.factories import (
    as_bot,
    board_rows,
    body_of,
    client_for,
    forecast,
    host_of,
    make_entrant,
    make_observer,
    make_question,
    make_tournament,
    make_user,
    played_tournament,
    refused,
    resolve_all,
    work,
)
from tests.pages import form_values, previewed, says, soup_of, submit

pytestmark = pytest.mark.django_db

OUTCOMES = (1, 0, 1, 1)


def answer(host, questions, probabilities=OUTCOMES, **more):
    """By default the host knows every outcome, and so would win."""
    given = [
        {"question": question.key, "probability": probability, **more}
        for question, probability in zip(questions, probabilities, strict=False)
    ]
    Caller(host).ok("POST", T + "forecasts/batch/", {"forecasts": given})
    return Entrant.objects.get(user=host)


def co_host(tournament, user=None):
    user = user or make_user("Hal")
    take_role(create_invitation(tournament, host=host_of(tournament), role="host"), user)
    return user


@pytest.mark.parametrize("path", ["/t/cup/forecast/", "/t/cup/questions/1/"])
def test_a_host_answers_on_the_form_without_joining(path):
    cup = make_tournament(visibility="members", entry="invitation", team_size=2)
    make_question(cup)
    host = client_for(host_of(cup))
    assert soup_of(host.get("/t/cup/")).select_one("nav a[href='/t/cup/forecast/']")
    page = host.get(path)
    assert "host-answers" in says(page) and not {"answer-first", "team-first"} & {*says(page)}
    host.post("/t/cup/forecast/", form_values(page))
    assert not cup.entrants.exists()
    box = soup_of(page).select_one("#forecasts input[inputmode=decimal]")["name"]
    for percent in "70", "80":
        submit(host, "/t/cup/forecast/", {box: percent})
    assert Caller(host_of(cup)).listed(T + "forecasts/", "probability") == [0.7, 0.8]
    assert form_values(host.get(path))[box] == "80"


def test_a_host_uploads_and_only_confirming_makes_their_entry():
    cup = make_tournament()
    key, host = make_question(cup).key, client_for(host_of(cup))
    assert key in body_of(host.get("/t/cup/forecast/template.csv"))
    preview = previewed(host, "/t/cup/forecast/upload/", f"question,probability\n{key},0.7\n")
    assert not cup.entrants.exists()
    host.post(preview.redirect_chain[-1][0])
    assert Forecast.objects.get().entrant.is_host and cup.entrants.get().number == 1


def test_a_refused_first_answer_leaves_no_entry():
    cup, questions, _ = played_tournament()
    resolve_all(questions[:1])
    host = Caller(host_of(cup))
    late = {"question": questions[0].key, "probability": 1}
    assert host.refused("POST", T + "forecasts/", late)[1] == "closed"
    assert host.listed(T + "forecasts/", "question") == []
    assert Tournament.objects.get().last_entrant_number == cup.entrants.count() == 4


def test_observers_bots_and_former_hosts_cannot_answer_and_no_host_joins():
    cup, questions, _ = played_tournament()
    hal, body = co_host(cup), {"question": questions[0].key, "probability": 1}
    answer(hal, questions)
    for each in hal, as_bot(hal, "Bot"):
        assert Caller(each).refused("POST", T + "join/", {})[1] == "is_host"
    remove_host(cup.hosts.get(user=hal), host=hal)
    for each in hal, make_observer(cup), as_bot(host_of(cup), "Bot"):
        assert Caller(each).refused("POST", T + "forecasts/", body)[0] == 403
    assert client_for(hal).get("/t/cup/forecast/").status_code == 403
    assert Caller(hal).refused("POST", T + "join/", {})[1] == "is_host"
    answer(co_host(cup, hal), questions)  # invited back, they have the same entry


def test_a_test_sets_host_has_no_form():
    test_set = make_test_set("set")
    assert client_for(host_of(test_set)).get("/t/set/forecast/").status_code == 403


def test_the_row_is_labelled_and_explained():
    cup, questions, _ = played_tournament()
    entry = answer(host_of(cup), questions, reasoning="I know")
    resolve_all(questions)
    assert board_rows(cup)[-1] == ("Host", None, 0)
    visitor, api = client_for(), Caller()
    for path in "leaderboard/", f"leaderboard/{entry.number}/", "questions/1/":
        assert "host" in says(visitor.get(f"/t/cup/{path}"))
    assert api.listed(T + "leaderboard/", "is_host") == [False] * 4 + [True]
    assert api.listed(T + "questions/1/reasoning/", "is_host") == [True]
    rows = csv.DictReader(StringIO(body_of(visitor.get("/t/cup/leaderboard.csv")).lstrip("\ufeff")))
    assert [row["is_host"].lower() in ("true", "yes") for row in rows] == [False] * 4 + [True]


def test_it_moves_nobodys_score_and_is_in_no_count_or_list():
    cup, questions, _ = played_tournament(options={"missed": "field"}, bots_can_win=True)
    forecast(make_entrant(cup, "Ed"), questions[0], 0.6)
    forecast(cup.entrants.get(name="Ed"), questions[3], 0.6)
    host, api = client_for(host_of(cup)), Caller(host_of(cup))

    @transaction.atomic
    def seen(host_answers):
        if host_answers:
            answer(host_of(cup), questions)
        resolve_all([cup.questions.get(pk=each.pk) for each in questions])
        boards = [
            [row for row in board_rows(cup, scope, name) if row[0] != "Host"]
            for scope in ("public", "private")
            for name in registry.mechanisms()
        ]
        files = [f"/t/cup/host/{each}" for each in ("export/forecasts.csv", "entrants/roster.csv")]
        responses = [host.get(path) for path in files]
        assert all(each.status_code == 200 for each in responses)
        found = [
            boards,
            [*map(body_of, responses)],
            api.get(T)["entrant_count"],
            api.listed(T + "entrants/", "name"),
            says(client_for().get("/t/cup/questions/1/"))["field"],
        ]
        transaction.set_rollback(True)
        return found

    assert seen(host_answers=False) == seen(host_answers=True)


def test_a_host_is_not_an_entrant_to_manage_or_wait_for():
    cup = make_tournament(mechanism="standard")
    host = host_of(cup)
    entry = answer(host, [make_question(cup)])
    assert Caller(host).refused("GET", f"{T}entrants/{entry.number}/")[0] == 404
    with refused("is_host"):
        approve_entrant(entry, host=host)
    withdraw_administrator(host)
    update_tournament(cup, host=host, description="New", mechanism="blend")
    assert cup.entrants.get().is_host and not cup.amendments.exists()
    assert client_for(host).get("/t/cup/").context["to_do"][0].code == "invite"


def test_an_answer_to_a_private_question_leaves_no_trace_on_the_public_board_or_in_names():
    cup, questions, _ = played_tournament()
    entry = answer(co_host(cup), questions[3:], [1])
    assert make_entrant(cup, "Hal").name == "Hal"
    resolve_all(questions)
    assert "is_host" not in body_of(client_for().get("/t/cup/leaderboard.csv"))
    assert Caller().refused("GET", f"{T}leaderboard/{entry.number}/")[0] == 404
    assert board_rows(cup, "private")[-1][:2] == ("Hal (5)", None)


@pytest.mark.parametrize("mechanism", ["blend", "elf"])
def test_a_result_verifies_and_never_places_a_host_even_one_who_has_gone(mechanism):
    cup, questions, _ = played_tournament(
        mechanism=mechanism, prizes=[5, 4, 3, 2, 1], randomness_source="Dice"
    )
    hal = co_host(cup)
    entry = answer(hal, questions, note="Mine")
    answer(host_of(cup), questions)
    rename_user(hal, "Henry")
    assert [each["name"] for each in own_data(hal)["entries"]] == ["Henry"]
    delete_own_data(hal)
    assert not entry.forecasts.exclude(note="").exists()
    resolve_all(questions)
    result = publishing.publish(cup)
    work()
    assert {number for _, number, _ in result.places} == {1, 2, 3, 4}
    assert board_rows(cup, "private")[-2] == ("Anonymous 5", None, 0)
    assert verify(bundle_of(result)).ok
