import csv
import io
import re

import pytest

from competitions.models import Run
from competitions.people.entrants import disqualify_entrant, label_bot
from competitions.people.names import rename_entry
from tests import publishing
from tests.factories import (
    CHOICE,
    NUMERIC,
    body_of,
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

pytestmark = pytest.mark.django_db

BOARD = "/t/cup/leaderboard/"


def names_on(response):
    return [name.text for name in soup_of(response).select(".board .name")]


def test_an_empty_board_says_when_it_will_start():
    make_tournament()
    assert "no-ranks" in says(client_for().get(BOARD))


def test_where_womac_cannot_score_the_page_says_so_and_shows_standard():
    resolve_all(played_tournament()[1][:1])
    page = client_for().get(BOARD)
    assert "stand-in" in says(page)
    assert names_on(page) == ["Ada", "Ben", "Cy", "Di"]


def test_movement_is_since_the_last_board():
    _, questions, _ = played_tournament(mechanism="standard")
    resolve_all(questions[:1], [1])
    resolve_all(questions[:1], [0])
    places = [cell.get_text(" ", strip=True) for cell in soup_of(client_for().get(BOARD)).select(".place")]
    assert places == ["1 ▲ up 3", "2 ▲ up 1", "3 ▼ down 1", "4 ▼ down 3"]


def test_paging_searching_jumping_and_downloading():
    tournament = make_tournament(mechanism="standard")
    question = make_question(tournament)
    entrants = [make_entrant(tournament, f"Ève {place}%") for place in range(1, 61)]
    for place, entrant in enumerate(entrants, start=1):
        forecast(entrant, question, place / 100)
    resolve_all([question], [0])
    client = client_for(entrants[54].user)

    first = client.get(BOARD)
    assert len(names_on(first)) == 50 and (first.context["own"]["rank"], first.context["ranked"]) == (55, 60)
    jump = soup_of(first).find("a", string="Jump to me")["href"]
    assert soup_of(client.get(BOARD + jump.removesuffix("#me"))).select_one("#me .name").text == "Ève 55%"
    assert names_on(client.get(BOARD, {"q": "ève 6"})) == ["Ève 6%", "Ève 60%"]
    assert "no-match" in says(client.get(BOARD, {"q": "_\0"}))
    assert len(names_on(client.get(BOARD, {"page": "999"}))) == 10

    rows = list(csv.reader(io.StringIO(body_of(client.get("/t/cup/leaderboard.csv")))))
    assert len(rows) == 61 and rows[2][:5] == ["Ève 2%", "2", "0.0004", "1", "2"]


def test_a_page_that_was_already_drawn_follows_each_change_of_name_or_label(client):
    cup, questions, _ = played_tournament()
    resolve_all(questions)
    ada = cup.entrants.get(name="Ada")

    def shown():
        rows = client.get(f"/api/v1/tournaments/{cup.slug}/leaderboard/").json()["results"]
        assert names_on(client.get(BOARD)) == [row["forecaster"] for row in rows]
        return next((row["forecaster"], row["is_bot"]) for row in rows if row["number"] == ada.number)

    assert shown() == ("Ada", False)
    rename_entry(ada, "Augusta")
    assert shown() == ("Augusta", False)
    label_bot(ada, True, host=host_of(cup), reason="A script.")
    assert shown() == ("Augusta", True)
    ada.user.delete()
    assert shown() == (f"Anonymous {ada.number}", True)


def test_polling_answers_with_nothing_until_the_board_changes():
    def poll(address):
        return client_for().get(address, headers={"HX-Request": "true"})

    def polled_address(response):
        return soup_of(response).select_one("#board")["hx-get"]

    _, questions, _ = played_tournament()
    resolve_all(questions[:2])
    address = polled_address(client_for().get(BOARD))
    assert poll(address).status_code == 204
    resolve(questions[2], 1)
    pending = poll(address)
    assert "updating" in says(pending)
    work(Run.Kind.SCORING)
    assert poll(polled_address(pending)).context["board"].question_count == 3


@pytest.mark.parametrize("path", [BOARD, "/t/cup/leaderboard.csv"])
def test_the_private_board_is_for_hosts(path):
    tournament, questions, entrants = played_tournament()
    resolve_all(questions)
    assert client_for(host_of(tournament)).get(path, {"board": "private"}).status_code == 200
    for query in ({"board": "private"}, {"board": "PRIVATE"}, {"mechanism": "luck"}):
        assert client_for(entrants[0].user).get(path, query).status_code == 404


def test_a_question_shows_the_fields_forecasts_only_once_it_has_resolved():
    tournament, questions, entrants = played_tournament()
    colour, amount = make_question(tournament, shape=CHOICE), make_question(tournament, shape=NUMERIC)
    for entrant, red in zip(entrants, (1, 0.6), strict=False):
        forecast(entrant, colour, red, 1 - red, 0)
        forecast(entrant, amount, 100 * red)
    client = client_for(entrants[0].user)
    assert "field" not in says(client.get("/t/cup/questions/1/"))
    resolve_all([questions[0], colour, amount], [1, "Red", 3])
    assert figures(client.get("/t/cup/questions/1/"), "field") == {"4", "60%"}
    assert "Red: 80%" in says(client.get("/t/cup/questions/5/"))["option-mean"]
    assert "80" in figures(client.get("/t/cup/questions/6/"), "field")


def test_an_entrants_record_has_their_ranks_calibration_and_calls():
    _, questions, entrants = played_tournament(mechanism="standard")
    client = client_for(entrants[3].user)
    assert "no-calls" in says(client.get("/t/cup/me/"))
    resolve_all(questions[:1], [0])
    resolve_all(questions[1:], [0, 1, 1])
    page = client.get("/t/cup/me/")
    assert re.findall(r"\d+", says(page)["chart"])[:3] == ["1", "1", "4"]
    assert [(each.said, each.happened) for each in page.context["bins"]] == [(0.2, 0), (0.3, 1), (0.8, 0)]
    assert [call.question.number for call in page.context["best"] + page.context["worst"]] == [1, 2, 3]


def test_after_a_draw_an_entrant_can_only_be_passed_over_and_the_board_says_so():
    tournament, questions, entrants = played_tournament(mechanism="elf")
    resolve_all(questions)
    publishing.publish(tournament)
    publishing.reopen(tournament)
    with refused("drawn"):
        label_bot(entrants[1], True, host=host_of(tournament), reason="To roll again")
    disqualify_entrant(entrants[0], host=host_of(tournament), reason="Two accounts")
    assert "passed-over" not in says(client_for().get(BOARD))
    result = publishing.publish(tournament)
    standard = result.contenders[0]  # Ben, Cy and Di are left, in that order
    assert (standard["leaders"][0]["number"], standard["winner_rank"]) == (2, result.places[0][1] - 1)
    assert [
        name.text for name in soup_of(client_for().get(BOARD)).select("th:has([data-says=passed-over]) a")
    ] == ["Ada"]
    assert client_for().get("/api/v1/tournaments/cup/leaderboard/").json()["passed_over"] == [1]
    rows = list(csv.reader(io.StringIO(body_of(client_for().get("/t/cup/leaderboard.csv")))))
    assert [row[-1] for row in rows] == ["passed_over", "yes", "no", "no", "no"]


def test_less_detail_keeps_the_search():
    resolve_all(played_tournament()[1])
    path = "/t/cup/leaderboard/"
    link = soup_of(client_for().get(path + "?q=Ada&mechanism=elf&detail=1")).find("a", string="Less detail")
    page = client_for().get(path + link["href"])
    assert (page.context["search"], page.context["detailed"]) == ("Ada", False)
