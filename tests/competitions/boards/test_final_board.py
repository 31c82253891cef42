"""The board and the crowd on each side of publication, where private questions alone decide."""

import pytest

from tests import publishing
from tests.factories import client_for, host_of, played_tournament, resolve_all, work
from tests.pages import soup_of

pytestmark = pytest.mark.django_db


def upset(mechanism="standard"):
    """Ada, Ben, Cy and Di lead the public board in that order, and the private one as Di, Cy, Ada, Ben."""
    cup, questions, _ = played_tournament(mechanism=mechanism, final_scope="private", prizes=[4, 3, 2, 1])
    resolve_all(questions)
    resolve_all(questions[3:], [0])  # a hosts-only board came before the last
    return cup


def crowd(client):
    work()
    return sorted(row.question.number for row in client.get("/t/cup/crowd/record/").context["page"])


def arrows(page):
    return [arrow.text for arrow in page.select("tbody .up, tbody .down")]


def test_the_crowd_covers_every_question_that_the_reader_has_seen_resolve():
    cup, questions, _ = played_tournament(mechanism="standard", final_scope="private")
    host = client_for(host_of(cup))
    resolve_all(questions[:3])
    assert crowd(host) == crowd(client_for()) == [1, 2, 3]
    resolve_all(questions[3:])
    assert (crowd(host), crowd(client_for())) == ([1, 2, 3, 4], [1, 2, 3])
    publishing.publish(cup)
    assert crowd(client_for()) == [1, 2, 3, 4]


def test_the_final_boards_arrows_are_the_results_and_say_what_they_mean(client):
    cup = upset()
    before = soup_of(client_for(host_of(cup)).get("/t/cup/leaderboard/?board=private"))
    assert before.select_one("[data-says=since-update]")
    publishing.publish(cup)
    for _ in range(2):
        board = soup_of(client.get("/t/cup/leaderboard/"))
        assert arrows(board) == arrows(soup_of(client.get("/t/cup/result/")).select_one("#places"))
        assert board.select_one("[data-says=since-public]")
        rows = client.get("/api/v1/tournaments/cup/leaderboard/").json()["results"]
        assert [row["movement"] for row in rows] == [3, 1, -2, -2]
        if cup.stage == "published":
            publishing.reopen(cup)


def test_a_drawn_lotterys_odds_have_no_arrows(client):
    publishing.publish(upset("ftrl"))
    board = soup_of(client.get("/t/cup/leaderboard/"))
    assert len(board.select("tbody tr")) == 4 and not arrows(board) and "▲" not in board.caption.text
