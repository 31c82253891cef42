import csv
import io

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from competitions.boards.sheets import stored_sheet
from competitions.boards.terms import stored_terms
from competitions.jobs.worker import perform_run
from competitions.models import Analysis, Run
from competitions.people.names import rename_entry
from competitions.people.profiles import update_profile
from scoring.analysis import bootstrap, odds
from tests.competitions.api.calls import Caller, T
from tests.factories import (
    body_of,
    client_for,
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
from tests.pages import figures, says, soup_of, text_of
from tests.publishing import publish, reopen, seal

pytestmark = pytest.mark.django_db

BOARD = "/t/cup/leaderboard/?detail=1"
API = T + "leaderboard/"


def six_questions(**beliefs):
    """Every outcome is Yes."""
    tournament = make_tournament(mechanism="standard")
    questions = [make_question(tournament) for _ in range(6)]
    for name, probabilities in beliefs.items():
        entrant = make_entrant(tournament, name)
        for question, probability in zip(questions, probabilities, strict=False):
            forecast(entrant, question, probability)
    resolve_all(questions, [1] * 6)
    return tournament


def close_race():
    return six_questions(Ada=[0.9, 0.4] * 3, Ben=[0.4, 0.8] * 3, Cy=[0.1] * 6, Guest=[1])


def csv_rows(mechanism):
    download = client_for().get("/t/cup/leaderboard.csv", {"mechanism": mechanism})
    return list(csv.DictReader(io.StringIO(body_of(download).removeprefix("\ufeff"))))


def test_the_board_comes_first_and_an_open_page_then_picks_up_its_analysis():
    def poll(address):
        return client_for().get(address, headers={"HX-Request": "true"})

    close_race()
    page = client_for().get(BOARD)
    address = soup_of(page).select_one("#board")["hx-get"]
    assert "analysing" in says(page) and "Ada" in text_of(page)
    assert poll(address).status_code == 204
    waiting = Caller().get(API)
    assert (waiting["analysing"], waiting["too_close_to_call"]) == (True, None)
    assert waiting["results"][0]["best_rank"] is None and csv_rows("standard")[0]["best_rank"] == ""

    work(Run.Kind.ANALYSIS)
    analysed = poll(address)
    assert "too-close" in says(analysed) and analysed.context["uncertainty"].method in soup_of(analysed).text
    assert [cell.text.strip() for cell in soup_of(analysed).select(".interval")] == ["1–2", "1–2", "3", "–"]
    assert poll(soup_of(analysed).select_one("#board")["hx-get"]).status_code == 204


def test_the_api_and_the_csv_give_the_analyses_own_figures():
    board = close_race().public_board
    work()
    sheet = stored_sheet(board, stored_terms(board))
    sure = {name: bootstrap(sheet, name, **board.options) for name in ("standard", "womac")}
    expected = {
        name: {"best_rank": each.best, "worst_rank": each.worst, "share_led": each.leads}
        for name, each in sure.items()
    }
    chances = odds(sheet, **board.options)
    expected["elf"] = {"chance": chances.chances, "chance_error": chances.errors}
    for name, arrays in expected.items():
        page = Caller().get(f"{API}?mechanism={name}")
        assert "fixed seed" in page["method"] and not page["analysing"] and not page["provisional"]
        for entry, row in zip(page["results"], csv_rows(name), strict=True):
            for figure, values in arrays.items():
                wanted = values[entry["number"]] if entry["rank"] else None
                assert entry[figure] == (float(row[figure]) if row[figure] else None) == wanted
    assert csv_rows("standard")[0].items() >= {"too_close_to_call": "yes", "provisional": "no"}.items()


def test_a_runaway_leader_is_not_too_close_to_call():
    six_questions(Ada=[0.9] * 6, Ben=[0.6] * 6)
    work()
    page = client_for().get(BOARD)
    assert figures(page, "clear-lead") == {"100.0%"} and "too-close" not in says(page)
    assert Caller().get(API)["too_close_to_call"] is False


def test_a_short_board_is_provisional_before_any_analysis():
    resolve_all(played_tournament()[1])
    assert "Provisional" in text_of(client_for().get(BOARD)) and Caller().get(API)["provisional"]


@pytest.mark.parametrize("name", ["elf", "ftrl"])
def test_a_lotterys_ranks_are_called_odds_and_get_no_medals(name):
    close_race()
    work()
    page = client_for().get(BOARD, {"mechanism": name})
    assert "odds" in says(page) and "33.3%" in figures(page, "odds")
    assert not soup_of(page).select(".rank-1") and ("±" in text_of(page)) == (name == "elf")
    assert Caller().get(f"{API}?mechanism={name}")["lottery"]


def test_superseded_boards_are_skipped_and_older_analyses_go():
    tournament, questions, _ = played_tournament()
    resolve_all(questions[:1])
    work()
    first = set(Analysis.objects.values_list("board", flat=True))
    resolve_all(questions[1:2], [0])
    resolve(questions[2], 1)
    work(Run.Kind.ANALYSIS)
    assert set(Analysis.objects.values_list("board", flat=True)) == first
    work()
    tournament.refresh_from_db()
    current = {tournament.public_board_id, tournament.private_board_id}
    assert set(Analysis.objects.values_list("board", flat=True)) == current


def test_a_private_resolution_changes_nothing_of_the_public_analysis_or_its_wait():
    def seen(slug):
        page = Caller().get(f"tournaments/{slug}/leaderboard/") | {"scored_at": None}
        stamp = soup_of(client_for().get(f"/t/{slug}/leaderboard/")).select_one("#board")["hx-get"]
        return page, stamp.partition("?")[2]

    worlds = {slug: played_tournament(slug) for slug in ("quiet", "busy")}
    for _, questions, _ in worlds.values():
        resolve_all(questions[:3])
    busy, questions, _ = worlds["busy"]
    resolve_all(questions[3:], [0])
    assert seen("quiet") == seen("busy") and seen("busy")[0]["analysing"]
    resolve(questions[3], 1)
    work(Run.Kind.ANALYSIS)
    assert seen("quiet") == seen("busy") and not seen("busy")[0]["analysing"]

    work()
    host = Caller(host_of(busy))
    public, private = (
        host.listed(f"tournaments/busy/leaderboard/?mechanism=elf&board={scope}", "chance")
        for scope in ("public", "private")
    )
    assert not np.allclose(public, private, atol=1e-3)


def test_a_published_board_keeps_its_analysis_and_explanations_through_a_correction():
    tournament, questions, _ = played_tournament()
    resolve_all(questions)
    seal(tournament)
    publish(tournament)
    work()
    before = [Caller().get(path) for path in (API, API + "1/")]
    assert before[0]["board"] == "private" and not before[0]["analysing"]
    reopen(tournament)
    resolve(questions[3], 0)
    work()
    assert [Caller().get(path) for path in (API, API + "1/")] == before
    assert Analysis.objects.filter(board__scope="private").count() == 2


def test_an_analysis_that_is_run_twice_stores_the_same_figures_once():
    tournament = close_race()
    work()
    before = Caller().get(API)
    run = tournament.runs.filter(kind=Run.Kind.ANALYSIS).earliest("id")
    Run.objects.filter(pk=run.pk).update(state=Run.State.PENDING)
    perform_run(run.pk)
    run.refresh_from_db()
    assert (run.state, Analysis.objects.count(), Caller().get(API)) == (Run.State.DONE, 2, before)


def test_a_cached_page_shows_new_names_and_each_readers_own_row_and_zone():
    tournament = close_race()
    work()
    ada, ben = (tournament.entrants.get(name=name).user for name in ("Ada", "Ben"))
    assert not soup_of(client_for().get(BOARD)).select("#me")
    assert soup_of(client_for(ben).get(BOARD)).select_one("#me .name").text == "Ben"
    assert Caller().listed(API, "forecaster")[0] == "Ada"
    rename_entry(tournament.entrants.get(user=ada), "<i>Ada</i>")
    assert Caller().listed(API, "forecaster")[0] == "<i>Ada</i>"
    update_profile(ben, timezone="Asia/Tokyo")
    assert soup_of(client_for().get(BOARD)).select_one(".board .name").text == "<i>Ada</i>"
    assert "UTC" in text_of(client_for(ada).get(BOARD)) and "JST" in text_of(client_for(ben).get(BOARD))


def test_a_warm_page_reads_only_its_tournament_and_its_names():
    close_race()
    work()
    client_for().get(BOARD)
    with CaptureQueriesContext(connection) as made:
        client_for().get(BOARD)
    assert len(made) == 2
