import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import DatabaseError, connection, transaction

from competitions import signals
from competitions.formats.questions.resolutions import annul_question
from competitions.jobs.runs import queue_run
from competitions.models import Archive, ArchivePiece, Correction, Randomness, Result, Run, Seal, Tournament
from competitions.people.entrants import disqualify_entrant
from competitions.people.own_data import delete_own_data
from competitions.publishing import archives, publication
from competitions.publishing.archives import archived
from competitions.tournaments.settings import delete_tournament, update_tournament
from scoring.results import verify
from tests.factories import (
    client_for,
    forecast,
    host_of,
    make_entrant,
    make_question,
    make_tournament,
    played_tournament,
    refused,
    resolve,
    resolve_all,
    work,
)
from tests.pages import figures, says, soup_of
from tests.publishing import publish, reopen, seal

from .worlds import attempt, bundle_of, ended, winners

API = "/api/v1/tournaments/cup/"


def cells(response, table):
    rows = soup_of(response).select(f"{table} tbody tr")
    return [[" ".join(cell.text.split()) for cell in row.select("th, td")] for row in rows]


def test_the_page_shows_prizes_to_the_cent_movement_and_the_other_mechanisms():
    tournament, questions, entrants = played_tournament(
        mechanism="standard", final_scope="private", prizes=[10_000, 5_000, 2_501]
    )
    forecast(entrants[2], questions[3], 0.7)  # level with Ada on the one question that decides
    resolve_all(questions)
    result = publish(tournament)
    page = client_for(entrants[0].user).get("/t/cup/result/")
    assert cells(page, "#places") == [
        ["1", "Ben no. 2", "100.00 USD", "2nd ▲up 1"],
        ["2", "Ada no. 1", "37.51 USD", "1st ▼down 1"],
        ["2", "Cy no. 3", "37.50 USD", "3rd ▲up 1"],
    ]
    assert "Ben" in soup_of(page).select_one(".occasion h2").text
    assert figures(page, "own-place") == {"2", "37.51"}
    contenders = {each["mechanism"]: each for each in result.contenders}
    assert "womac" not in contenders  # one question is too few for it
    # Ben's loss is 0.01, and the others' are 0.09, 0.09 and 0.81.
    assert contenders["elf"]["leaders"][0] == {"number": 2, "chance": pytest.approx((1 - 0.01 + 0.33) / 4)}
    assert "Ben" in says(page)["under-peer_log"]
    assert "Ben 33%" in says(client_for().get("/t/cup/result/?lotteries=1"))["under-elf"]


def test_womac_with_too_little_to_go_on_says_that_the_standard_rule_decided():
    tournament, _, _ = ended(mechanism="womac", final_scope="private")
    assert publish(tournament).mechanism == "standard"
    assert "stand-in" in says(client_for().get("/t/cup/result/"))


@pytest.mark.parametrize("mechanism", ["womac", "elf"])
@pytest.mark.parametrize(
    "entrants, annulled, heading", [(0, 0, "No winner"), (1, 0, "E0 wins"), (2, 1, "No winner")]
)
def test_the_smallest_tournaments_can_be_published(mechanism, entrants, annulled, heading):
    tournament = make_tournament(mechanism=mechanism)
    question = make_question(tournament)
    for number in range(entrants):
        forecast(make_entrant(tournament, f"E{number}"), question, 0.5)
    resolve(question, 1)
    if annulled:
        annul_question(question, host=host_of(tournament), reason="Unclear")
    publish(tournament)
    assert soup_of(client_for().get("/t/cup/result/")).select_one(".occasion h2").text.strip() == heading


def test_a_large_tie_is_counted_and_not_listed_on_the_podium(django_assert_max_num_queries):
    tournament = make_tournament(mechanism="standard", prizes=[100])
    question = make_question(tournament)
    for number in range(12):
        forecast(make_entrant(tournament, f"E{number}"), question, 0.5)
    resolve(question, 1)
    assert [cents for _, _, cents in publish(tournament).places] == [9] * 4 + [8] * 8
    with django_assert_max_num_queries(15):
        page = client_for().get("/t/cup/result/")
    assert (figures(page, "many-winners"), figures(page, "unnamed")) == ({"12"}, {"4"})


def test_a_published_result_stands_through_a_correction_and_then_beside_it(monkeypatch):
    monkeypatch.setattr(archives, "CHUNK_BYTES", 500)
    monkeypatch.setattr(archives, "PIECE_BYTES", 300)
    tournament, questions, entrants = ended(prizes=[1000])
    host, first, client = host_of(tournament), publish(tournament), client_for(entrants[1].user)

    def version_one():
        paths = [API + "results/1/", API + "results/1/places/", "/t/cup/result/1/bundle.zip"]
        return [client.get(path).getvalue() for path in paths]

    def all_that_is_published():
        paths = [API + "leaderboard/", "/t/cup/leaderboard.csv"]
        board = soup_of(client.get("/t/cup/leaderboard/")).select_one("#board").text
        page = soup_of(client.get("/t/cup/result/")).select_one("#result")
        return [client.get(path).getvalue() for path in paths], board, str(page), version_one()

    before = all_that_is_published()
    assert before[-1][-1] == archived(first.bundle_id)
    with refused("wrong_stage"):
        resolve(questions[3], 0)
    reopen(tournament, "Two outcomes were swapped")
    resolve_all(questions, [0, 1, 0, 0])
    disqualify_entrant(entrants[0], host=host, reason="Cheated")
    assert all_that_is_published() == before
    work(Run.Kind.SCORING)
    assert client_for(host).get(API + "leaderboard/").json()["results"][0]["forecaster"] == "Di"
    notice = soup_of(client.get("/t/cup/result/")).select_one("#correction").text
    assert "Two outcomes were swapped" in notice
    seal(tournament)
    reopen(tournament, "Checked again")
    seal(tournament)
    assert all_that_is_published() == before

    second = publish(tournament)
    update_tournament(tournament, host=host, title="Renamed")
    assert (second.version, second.reason) == (2, "Two outcomes were swapped\nChecked again")
    assert (winners(first), winners(second)) == ([1, 2, 3], [4, 3, 2])
    assert tournament.published_at == first.published_at and version_one() == before[-1]
    assert client.get(API + "leaderboard/").json()["results"][0]["forecaster"] == "Di"
    assert verify(bundle_of(second)).ok
    page = soup_of(client.get("/t/cup/result/"))
    assert [name.text.strip() for name in page.select("#versions strong")] == ["Di", "Ada"]
    assert len(page.select("#versions a[href$='bundle.zip']")) == 2 and not page.select("#correction")
    assert "corrected" in says(client.get("/t/cup/result/1/"))


def test_the_database_refuses_any_change_but_a_simulated_tournament_can_go():
    tournament, _, _ = ended(mechanism="ftrl", simulated=True)
    publish(tournament)
    reopen(tournament)
    changes = {
        Seal: "digest",
        Result: "reason",
        Randomness: "value",
        Correction: "reason",
        Archive: "size",
        ArchivePiece: "start",
    }
    for model, field in changes.items():
        with pytest.raises(DatabaseError, match="never change"), transaction.atomic():
            model.objects.update(**{field: "1"})
    delete_tournament(tournament, host=host_of(tournament))
    assert not any(model.objects.exists() for model in changes)


def test_a_winner_who_deletes_their_account_stays_in_the_result_without_their_name():
    tournament, _, entrants = ended(prizes=[1000])
    bundle = archived(publish(tournament).bundle_id)
    delete_own_data(entrants[0].user)
    client = client_for()
    assert "Anonymous 1" in soup_of(client.get("/t/cup/result/")).select_one(".occasion h2").text
    assert not any(b"Ada" in client.get(path).content for path in ("/t/cup/result/", API + "results/1/"))
    assert client.get("/t/cup/result/1/bundle.zip").getvalue() == bundle


def at_once(*calls):
    def call(each):
        try:
            return each()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(call, calls))


@pytest.mark.django_db(transaction=True)
def test_two_simultaneous_publishes_give_one_result(monkeypatch):
    tournament, _, _ = ended()
    seal(tournament)
    together, announced = threading.Barrier(2, timeout=60), []

    def request(client):
        together.wait()
        return client.post(API + "results/", content_type="application/json").json()["id"]

    clients = [client_for(host_of(tournament)) for _ in range(2)]
    one, other = at_once(*(lambda client=client: request(client) for client in clients))
    assert one == other

    # Even two runs, each of which has decided before either stores, publish once.
    runs, decide = (
        [Run.objects.get(pk=one), queue_run(Run.Kind.PUBLISH, tournament, seal=1)],
        publication._decide,
    )
    monkeypatch.setattr(publication, "_decide", lambda *given: (decide(*given), together.wait())[0])
    hear = lambda result, **_: announced.append(result.version)  # noqa: E731
    signals.result_published.connect(hear)
    ends = at_once(*(lambda run=run: attempt(run) for run in runs))
    signals.result_published.disconnect(hear)
    assert sorted(run.error for run in ends) == ["", "The result is already published."]
    assert (Result.objects.count(), announced, Tournament.objects.get().stage) == (1, [1], "published")
