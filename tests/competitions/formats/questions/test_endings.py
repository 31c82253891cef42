"""The form, a file and the API ask a host the same things before they resolve."""

import csv
import io
from datetime import timedelta

import pytest

from competitions.formats.questions.resolutions import annul_question, unresolve_question
from competitions.jobs.worker import sweep
from competitions.models import Resolution
from competitions.tournaments.settings import rules_locked, update_tournament
from tests.competitions.api.calls import Caller, T
from tests.factories import (
    NUMERIC,
    board_rows,
    body_of,
    client_for,
    forecast,
    host_of,
    in_days,
    make_question,
    played_tournament,
    refused,
    resolve,
)
from tests.pages import form_values, previewed, soup_of, submit

pytestmark = pytest.mark.django_db

FILE = "/t/cup/host/questions/resolve-file/"
LONG_AGO = "2001-01-01T00:00"


def by_form(tournament, number, outcome, known_at=None, confirm=False):
    client, path = client_for(host_of(tournament)), f"/t/cup/host/questions/{number}/resolve/"
    typed = {"who_knows" if known_at in ("now", "hosts_only") else "known_at": known_at} if known_at else {}
    page = submit(client, path, {"outcome": outcome} | typed)
    if confirm:
        client.post(path, form_values(page))


def by_file(tournament, number, outcome, known_at=None, confirm=False):
    client = client_for(host_of(tournament))
    page = previewed(client, FILE, f"question,outcome,known_at\nq{number},{outcome},{known_at or ''}\n")
    assert not confirm or soup_of(page).select("[name=confirmed][required]")
    client.post(page.redirect_chain[-1][0], {"confirmed": "on"} if confirm else {})


def by_api(tournament, number, outcome, known_at=None, confirm=False):
    body = {"outcome": outcome, "known_at": f"{known_at}Z" if known_at == LONG_AGO else known_at}
    Caller(host_of(tournament)).send(
        "PUT", f"{T}questions/{number}/resolution/", body | {"confirmed": confirm}
    )


@pytest.fixture(params=[by_form, by_file, by_api])
def door(request):
    return request.param


def test_an_open_private_question_has_no_default_for_who_knows(door):
    tournament, questions, entrants = played_tournament()
    door(tournament, 4, "yes")
    assert not Resolution.objects.exists() and not rules_locked(tournament)
    door(tournament, 4, "yes", "now")
    forecast(entrants[3], questions[3], 1)
    assert board_rows(tournament, "private")[-1] == ("Di", 4, 0.81)


def test_when_only_hosts_know_forecasts_count_until_the_close_wherever_it_moves(door, set_clock):
    tournament, questions, entrants = played_tournament(closes_at=in_days(1))
    door(tournament, 4, "yes", "hosts_only")
    assert rules_locked(tournament)
    update_tournament(tournament, host=host_of(tournament), closes_at=in_days(3))
    set_clock(in_days(2))
    sweep()
    forecast(entrants[3], questions[3], 1)
    set_clock(in_days(2))
    sweep()
    assert board_rows(tournament, "private")[0] == ("Di", 1, 0)
    assert Resolution.objects.get().cutoff == tournament.closes_at


def test_a_hosts_only_outcome_is_for_hosts_and_can_be_changed_undone_or_made_known():
    tournament, questions, entrants = played_tournament()
    private, path = questions[3], T + "questions/4/"
    resolve(private, 1)
    resolve(private, 1, known_at="hosts_only", source="The answer sheet")
    assert board_rows(tournament, "private") == []
    resolve(private, 0)
    assert Caller(host_of(tournament)).get(path)["hosts_only_outcome"] == "no"
    assert Caller(entrants[0].user).get(path)["hosts_only_outcome"] == ""
    unresolve_question(private, host=host_of(tournament))
    with refused("known_at_required"):
        resolve(private, 0)
    with refused("not_private"):
        resolve(questions[0], 0, known_at="hosts_only")
    resolve(private, 0, known_at="hosts_only")
    resolve(private, 0, known_at="now")
    assert (private.hosts_only_outcome, board_rows(tournament, "private")[0]) == ("", ("Di", 1, 0.01))


@pytest.mark.parametrize(("number", "outcome", "known_at"), [(5, "18000", None), (1, "yes", LONG_AGO)])
def test_a_number_out_of_range_or_a_time_that_cuts_off_forecasts_is_confirmed(
    door, number, outcome, known_at
):
    tournament, _, _ = played_tournament()
    make_question(tournament, shape=NUMERIC)
    door(tournament, number, outcome, known_at)
    assert not Resolution.objects.exists()
    door(tournament, number, outcome, known_at, confirm=True)
    assert Resolution.objects.get().outcome == outcome


def test_the_api_names_every_doubt_in_a_batch():
    tournament, _, _ = played_tournament()
    make_question(tournament, shape=NUMERIC)
    endings = [
        {"question": "q1", "outcome": 1, "known_at": f"{LONG_AGO}Z"},
        {"question": "q5", "outcome": 151},
    ]
    host, body = Caller(host_of(tournament)), {"resolutions": endings}
    assert host.refused("POST", T + "resolutions/", body) == (409, "needs_confirmation", "q1", "q5")
    assert len(host.ok("POST", T + "resolutions/", body | {"confirmed": True})["questions"]) == 2


def test_filling_in_the_offered_file_changes_only_the_rows_that_were_filled_in():
    tournament, questions, _ = played_tournament()
    host, amount = host_of(tournament), make_question(tournament, shape=NUMERIC)
    make_question(tournament, key="new")
    resolve(questions[0], 1, source="The news", known_at=in_days(0) - timedelta(hours=1))
    annul_question(questions[1], host=host, reason="Unclear")
    resolve(questions[2], 0, source="The wrong page")
    resolve(questions[3], 1, source="A secret")
    resolve(amount, 900, source="A gauge")
    client = client_for(host)
    rows = list(csv.reader(io.StringIO(body_of(client.get("/t/cup/host/export/questions.csv")))))
    resolve(questions[3], 0, source="A secret")  # after the download
    before = set(Resolution.objects.all())

    rows[3][2] = rows[6][2] = "yes"
    csv.writer(edited := io.StringIO()).writerows(rows)
    preview = previewed(client, FILE, edited.getvalue())
    assert len(preview.context["page"]) == 2
    client.post(preview.redirect_chain[-1][0])
    added = {(each.question.key, each.outcome) for each in set(Resolution.objects.all()) - before}
    assert added == {("q3", "yes"), ("new", "yes")}
    sources = tournament.questions.values_list("resolution__source", flat=True)
    assert list(sources) == ["The news", "Unclear", "", "A secret", "A gauge", ""]


def test_an_annulled_question_can_be_given_its_first_moment_again():
    tournament, questions, _ = played_tournament()
    resolve(questions[3], 1, known_at=(moment := in_days(0)))
    annul_question(questions[3], host=host_of(tournament), reason="A slip")
    resolve(questions[3], 1, known_at=moment)
    assert questions[3].resolution.cutoff == moment


def test_any_outcome_that_was_held_takes_effect(set_clock):
    tournament, _, _ = played_tournament(closes_at=in_days(1))
    resolve(make_question(tournament, shape=NUMERIC, private=True), "1e-400", known_at="hosts_only")
    set_clock(in_days(2))
    sweep()
    assert Resolution.objects.get().cutoff == tournament.closes_at


def test_a_stale_page_or_preview_asks_before_it_replaces_another_hosts_outcome():
    tournament, questions, _ = played_tournament()
    client, path = client_for(host_of(tournament)), "/t/cup/host/questions/1/resolve/"
    stale, preview = form_values(client.get(path)), previewed(client, FILE, "question,outcome\nq1,no\n")
    resolve(questions[0], 1, source="The news")
    client.post(preview.redirect_chain[-1][0], form_values(preview))
    asked = client.post(path, stale | {"outcome": "no"})
    assert Resolution.objects.get().outcome == "yes"
    client.post(path, form_values(asked))
    assert Resolution.objects.latest("id").outcome == "no"
