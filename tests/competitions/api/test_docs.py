"""The manual's own commands, run against a real server."""

import json
import os
import re
import subprocess
import sys
from decimal import Decimal
from html import unescape
from pathlib import Path
from urllib.request import urlopen

from competitions.models import Forecast, Tournament
from competitions.people.bots import create_bot
from competitions.people.tokens import create_token
from scoring.kinds import Binary, Distribution
from tests.factories import CHOICE, NUMERIC, SPREAD, board_rows, make_question, make_tournament, make_user

from .calls import ROOT, T

REPOSITORY = Path(__file__).parents[3]


def blocks(language, page="api.md"):
    manual = (REPOSITORY / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)


def run(command, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": REPOSITORY, "capture_output": True, "text": True, "timeout": 120}
    return subprocess.run(command, env={"PATH": path, **variables}, **options)


def test_the_walk_through_plays_a_tournament(live_server):
    users = {"HOST": make_user("Host", may_host=True), "ENTRANT": make_user("")}
    tokens = {name: create_token(user, "manual") for name, user in users.items()}
    owner = make_user("Owner")
    tokens["BOT"] = create_token(owner, "manual", bot=create_bot(owner, "Botty"))
    script = "".join(blocks("sh") + blocks("sh", "guides/bot.md"))
    done = run(["sh", "-ec", script], SITE=live_server.url, SLUG="weather", **tokens)
    assert done.returncode == 0, done.stdout + done.stderr

    *_, latest, _, board, bot = done.stdout.splitlines()
    assert [row["question"] for row in json.loads(latest)["results"]] == ["wind", "high", "rain"]
    assert json.loads(board)["updating"]
    assert bot == "Forecast 2 questions."
    [(name, rank, score)] = board_rows(Tournament.objects.get())
    assert (name, rank, round(score, 9)) == ("Ada", 1, 0.04)


def test_the_bot_reads_every_page_joins_once_and_explains_a_refusal(live_server):
    tournament = make_tournament()
    dates = Distribution(lower=Decimal(1_900_000_000), upper=Decimal(1_910_000_000), axis="dates")
    for shape in *[Binary()] * 47, CHOICE, NUMERIC, SPREAD, dates:
        make_question(tournament, shape=shape)
    command = [sys.executable, "-I", "-S", "docs/examples/bot.py", live_server.url + ROOT + T]
    token = create_token(make_user("Botty"), "bot")
    for _ in range(2):
        assert run(command, BRIERPATCH_TOKEN=token).stdout == "Forecast 51 questions.\n"
    assert Forecast.objects.filter(entrant__is_bot=True).count() == 102
    assert run(command, BRIERPATCH_TOKEN="wrong").stderr == "This token is wrong, or was revoked.\n"


def test_the_example_error_is_the_real_one(ada):
    response = ada.send("POST", T + "forecasts/", {"question": "rain", "probability": 1.5})
    assert [response.json()] == [json.loads(block) for block in blocks("json")]


def test_the_commands_on_the_api_page_run_as_pasted(live_server):
    question = make_question(make_tournament(title="It's $(odd)"), key='it\'s "$HOME" `odd`')
    with urlopen(live_server.url + "/api/") as page:
        pasted = re.findall(r"<pre[^>]*><code>(curl.*?)</code>", page.read().decode(), re.DOTALL)
    owner = make_user()
    token = create_token(owner, "page", bot=create_bot(owner, "Botty"))
    answers = [json.loads(run(["sh", "-c", unescape(each)], TOKEN=token).stdout) for each in pasted]
    assert len(answers) == 6
    assert [each for each in answers if "faults" in each] == []
    assert question.forecasts.get().packed == "700000"
    assert question.tournament.entrants.get().name == "Botty"
