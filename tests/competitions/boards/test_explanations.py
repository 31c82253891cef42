import math
import subprocess
import sys

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from competitions.formats.questions.files.tournament import read_tournament
from competitions.formats.questions.imports import import_tournament
from competitions.models import Run
from competitions.tables.source import Source
from competitions.tables.writing import write_csv
from scoring import registry
from tests.competitions.api.calls import Caller, T
from tests.factories import (
    CHOICE,
    NUMERIC,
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
from tests.publishing import publish, seal

pytestmark = pytest.mark.django_db

BOARD = "/t/cup/leaderboard/"
ABSENTEE, BOT = 6, 7


def mixed_tournament(**options):
    """Every kind of question. Five entrants each miss one, the sixth answers one, and the last is a bot."""
    random = np.random.default_rng(3)
    tournament = make_tournament(options={"min_coverage": 0.5} | options)
    shapes = [{}, {}, {"shape": CHOICE}, {"shape": NUMERIC}, {}]
    questions = [make_question(tournament, topic="ab"[row % 2], **shape) for row, shape in enumerate(shapes)]
    for number in range(1, 8):
        entrant = make_entrant(tournament, f"Entrant {number}", is_bot=number == BOT)
        for question in questions[:1] if number == ABSENTEE else questions:
            share = int(random.integers(101))
            numbers = {"choice": [share / 100, (100 - share) / 100, 0], "numeric": [share]}
            if question.number != number:
                forecast(entrant, question, *numbers.get(question.kind, [share / 100]))
    resolve_all(questions, [1, 0, "Green", 400, 1])
    return tournament


def imported(questions):
    random = np.random.default_rng(5)
    keys = [f"q{row}" for row in range(questions)]
    forecasts = [(name, key, int(random.integers(101)) / 100) for name in "ABC" for key in keys]
    files = [
        write_csv(["forecaster", "question", "probability"], forecasts),
        write_csv(["question", "outcome"], [(key, int(random.integers(2))) for key in keys]),
    ]
    import_tournament(
        f"of{questions}",
        read_tournament(*(Source("a.csv", "".join(rows).encode()) for rows in files)),
        title="A",
        visibility="listed",
    )
    work(Run.Kind.SCORING)
    return f"/t/of{questions}/leaderboard/1/"


@pytest.mark.parametrize(
    "options",
    [{"missed": "neutral"}, {"missed": "field", "lotteries": "single", "k": "auto", "by_topic": True}],
)
def test_rows_add_up_to_every_score_on_the_board(options):
    mixed_tournament(**options)
    visitor = Caller()
    for name, mechanism in registry.mechanisms().items():
        board = visitor.get(f"{T}leaderboard/?mechanism={name}")["results"]
        assert len(board) == (7 if mechanism.scores_guests else 5)
        totals = []
        for entry in board:
            why = visitor.get(f"{T}leaderboard/{entry['number']}/?mechanism={name}")
            assert (why["mechanism"], why["rank"], why["score"]) == (name, entry["rank"], entry["score"])
            assert sum(row["forecast"] is not None for row in why["results"]) == entry["answered"]
            assert sum(row["share"] for row in why["results"]) == pytest.approx(1)
            totals.append(sum(row["contribution"] for row in why["results"]))
            assert why["total"] == pytest.approx(totals[-1])
        if name == "ftrl":
            totals = np.exp(totals) / np.exp(totals).sum()
        assert totals == pytest.approx([entry["score"] for entry in board], rel=1e-9)


def test_every_page_renders_and_a_guest_is_told_why():
    mixed_tournament()
    for name, mechanism in registry.mechanisms().items():
        links = soup_of(client_for().get(BOARD, {"mechanism": name})).select(".board .name")
        page = client_for().get(links[0]["href"])
        assert links[0].text in says(page)["explained"] and "missed" in says(page)
        assert ("odds" in says(page)) == mechanism.lottery
        table = soup_of(page).select_one(".steps")
        assert (
            int(table.tfoot.th["colspan"]) + 1
            == len(table.thead.select("th"))
            == len(table.tbody.tr(["th", "td"]))
        )

        absentee = client_for().get(f"{BOARD}{ABSENTEE}/", {"mechanism": name})
        assert figures(absentee, "unranked") == {"1", "5", "3"}
        assert bool(soup_of(absentee).select(".steps")) == mechanism.scores_guests
    assert "bot" in says(client_for().get(f"{BOARD}{BOT}/"))["unranked"]


def test_a_row_shows_the_standing_forecast_its_panel_and_its_luck():
    _, questions, entrants = played_tournament()
    known_at = timezone.now()
    forecast(entrants[0], questions[0], 1)
    resolve(questions[0], 1, known_at=known_at)
    resolve_all(questions[1:3], [0, 1])
    page = client_for().get(BOARD + "1/")
    cells = [cell.text.strip() for cell in soup_of(page).select(".steps tbody tr")[0].select("td")]
    assert cells[:5] == ["90%", "Yes", "60%", "2", "0.0900"]  # her panel is Ben and Cy
    first = Caller().get(T + "leaderboard/1/")["results"][0]
    assert first["luck"] == pytest.approx(2 * (0.9 - 0.6) * (1 - 0.6))
    assert (
        page.context["ranks"]["standard"] == 1
        and "1st" in says(page)["both-ranks"]
        and soup_of(page).select(".chart .bars")
    )
    costliest = soup_of(client_for().get(BOARD + "1/", {"order": "cost"})).select(".steps tbody th .muted")
    assert costliest[0].text == "2."


def test_private_questions_and_notes_stay_out_until_publication():
    tournament, questions, entrants = played_tournament()
    forecast(entrants[0], questions[0], 0.9, note="My secret source")
    resolve_all(questions[:3])
    ada, paths = client_for(entrants[0].user), [BOARD + "1/", BOARD + "2/", f"/api/v1/{T}leaderboard/1/"]
    before = [text_of(ada.get(path)) for path in paths]
    resolve_all(questions[3:], [1])
    assert [text_of(ada.get(path)) for path in paths] == before
    assert "Question 3" in before[0] and "Question 4" not in before[0] and "secret" not in "".join(before)
    assert [ada.get(path, {"board": "private"}).status_code for path in paths] == [404] * 3

    hosts = text_of(client_for(host_of(tournament)).get(paths[0], {"board": "private"}))
    assert "Question 4" in hosts and "secret" not in hosts
    seal(tournament)
    assert "Question 4" not in text_of(ada.get(paths[0]))
    publish(tournament)
    assert "Question 4" in text_of(ada.get(paths[0]))


def test_someone_with_no_score_looks_like_nobody():
    tournament, questions, _ = played_tournament()
    assert client_for().get(BOARD + "1/").status_code == 404
    forecast(make_entrant(tournament, "Private only"), questions[3], 1)
    resolve_all(questions)
    make_entrant(tournament, "Late")
    for number in (0, 5, 6, 7, 10**30):
        assert client_for().get(f"{BOARD}{number}/").status_code == 404
        assert Caller().refused("GET", f"{T}leaderboard/{number}/") == (404, "not_found")


def test_it_explains_the_board_that_is_shown_while_a_newer_one_is_coming():
    _, questions, _ = played_tournament()
    resolve_all(questions[:1])
    resolve(questions[0], 0)
    why = Caller().get(T + "leaderboard/1/")
    assert (why["mechanism"], why["results"][0]["outcome"], why["results"][0]["luck"]) == (
        "standard",
        "yes",
        None,
    )
    assert math.isclose(why["total"], why["score"])


def test_a_long_board_is_paged_and_costs_no_more_queries():
    counts = []
    for questions in (3, 120):
        address = imported(questions)
        with CaptureQueriesContext(connection) as made:
            page = client_for().get(address, {"page": 3})
        counts.append(len(made))
    assert counts[0] == counts[1]
    assert len(soup_of(page).select(".steps tbody tr")) == 20 and soup_of(page).select(".chart .line")
    assert figures(page, "total") == {"120"}


def test_explaining_a_stored_board_needs_no_torch():
    stored = mixed_tournament().public_board.rankings.get(mechanism="womac").workings
    program = (
        "import sys, django; django.setup(); import competitions.urls; from scoring.workings import Workings;"
        "Workings.from_bytes(sys.stdin.buffer.read()).explain(1, [None] * 5);"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], input=bytes(stored), check=True)
