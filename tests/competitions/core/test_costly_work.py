"""Costly requests run one at a time, and read no more than they must."""

import threading
from contextlib import contextmanager

import pytest

from competitions.core import costly_work, http
from competitions.core.costly_work import COMPUTING, READING_FILES, Gate
from competitions.core.errors import Busy
from competitions.formats.questions.files import upload
from competitions.views import previews
from tests.factories import (
    body_of,
    client_for,
    forecast,
    make_entrant,
    make_question,
    make_tournament,
    played_tournament,
    resolve_all,
)
from tests.pages import previewed, says
from tests.servers import wait_for


@contextmanager
def taken(gate):
    with pytest.MonkeyPatch.context() as patch, gate.admit():
        patch.setattr(costly_work, "PATIENCE_SECONDS", 0.01)
        yield


def test_one_works_one_waits_the_next_is_refused_and_one_who_insists_gets_in():
    gate, order = Gate(), []

    def wait(name, **options):
        with gate.admit(**options):
            order.append(name)

    waiting = [
        threading.Thread(target=wait, args=["second"]),
        threading.Thread(target=wait, args=["insistent"], kwargs={"insisting": True}),
    ]
    with gate.admit():
        for thread in waiting:
            thread.start()
        wait_for(lambda: gate._places._value == 0)
        with pytest.raises(Busy):
            wait("third")
        assert order == []
    for thread in waiting:
        thread.join()
    for _ in range(3):
        with pytest.raises(KeyError), gate.admit():
            raise KeyError
    assert sorted(order) == ["insistent", "second"]


@pytest.mark.django_db
def test_a_busy_page_says_so_and_tries_again_while_others_are_served(monkeypatch):
    _, questions, [ada, *_] = played_tournament()
    resolve_all(questions)
    client, board = client_for(ada.user), "/t/cup/leaderboard.csv"
    whole = body_of(client.get(board))
    monkeypatch.setattr(http, "LINES_A_PIECE", 2)
    with taken(COMPUTING):
        for path in board, "/account/data.json", "/playground/?change=Add+a+question":
            page = client.get(path)
            assert (page.status_code, page["Retry-After"]) == (429, "2")
            assert "busy" in says(page) and page["Refresh"]
        assert client.get("/t/cup/leaderboard/").status_code == client.get("/playground/").status_code == 200
    assert b"".join(client.get(board).streaming_content).decode() == whole


@pytest.mark.django_db
@pytest.mark.parametrize("probability", ["0.7", "seven"])
def test_an_upload_is_read_once_until_what_it_is_read_against_changes(monkeypatch, probability):
    reads, read_table = [], upload.read_table
    monkeypatch.setattr(upload, "read_table", lambda *given: reads.append(1) or read_table(*given))
    question = make_question(make_tournament())
    entrant = make_entrant(question.tournament)
    client = client_for(entrant.user)
    first = previewed(client, "/t/cup/forecast/upload/", f"question,probability\nq1,{probability}\n")
    address = first.redirect_chain[-1][0]
    assert str(client.get(address).context.get("file_error")) == str(first.context.get("file_error"))
    assert len(reads) == 1
    with taken(READING_FILES):
        assert client.get(address + "&scale=percent").status_code == 200
        monkeypatch.setattr(previews, "QUICK_BYTES", 1)
        assert client.get(address + "&scale=percent").status_code == 200
        assert client.get(address).status_code == 429
    forecast(entrant, question, 0.2)
    client.post(address)
    assert len(reads) == 3 and entrant.forecasts.count() == 1 + (probability == "0.7")
