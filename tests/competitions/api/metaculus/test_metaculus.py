import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from copy import copy
from decimal import Decimal
from pathlib import Path
from threading import Barrier

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from competitions.api.metaculus.ids import public_id
from competitions.core.options_and_ranges import read_shape
from competitions.formats.questions.forecasts.comments import add_comment
from competitions.formats.questions.forecasts.standing import latest_forecasts
from competitions.formats.questions.forecasts.taking import Answer, submit_forecasts
from competitions.models import Forecast, PrivateComment, Reasoning
from competitions.people.own_data import delete_own_data, own_data
from tests.competitions.api.calls import Caller, refusal
from tests.factories import (
    CHOICE,
    NUMERIC,
    SPREAD,
    as_bot,
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    resolve,
)
from tests.system.site import ROOT

BASE = "/api/metaculus/"
EVEN = [edge / 200 for edge in range(201)]
LOG = read_shape("distribution", lower="1", upper="10000", axis="log")
WIDE = read_shape("numeric", lower="0", upper="5000")
DATES = read_shape("distribution", lower="2040-01-01", upper="2040-12-31")

pytestmark = pytest.mark.django_db


class Bot(Client):
    def __init__(self, user):
        self.token = Caller(user).token
        super().__init__(headers={"Authorization": f"Token {self.token}"})

    def send(self, path, body):
        return self.post(BASE + path, body, "application/json")

    def forecast(self, question, **forecast):
        return self.send("questions/forecast/", [{"question": id_of(question), "source": "api", **forecast}])

    def comment(self, question, text, **more):
        return self.send("comments/create/", {"on_post": id_of(question), "text": text, **more})

    def titles(self, **query):
        return [
            each["title"]
            for each in self.get(f"{BASE}posts/", {"tournaments": "cup"} | query).json()["results"]
        ]


def id_of(question):
    return public_id("question", question.pk)


@pytest.mark.either_database
def test_the_real_client_lists_a_tournament_and_submits_every_kind_with_comments(live_server):
    python = ROOT / ".venv/client/bin/python"
    if not python.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "Run `make client` to install Metaculus' client"
        )
    cup = make_tournament(closes_at=in_days(1))
    shapes = {"binary": {}, "choice": CHOICE, "number": NUMERIC, "spread": SPREAD, "log": LOG, "date": DATES}
    shapes |= {"wide": WIDE, "wide spread": read_shape("distribution", lower="0", upper="5000")}
    for title, shape in shapes.items():
        make_question(cup, title=title, **({"shape": shape} if shape else {}))
    make_question(cup, title="A draft", draft=True)
    environment = {
        "METACULUS_API_BASE_URL": f"{live_server.url}{BASE}t/cup",
        "METACULUS_TOKEN": Bot(as_bot(make_user(), "Template")).token,
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }
    command = [python, "-I", Path(__file__).with_name("bot.py"), "cup"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr

    seen = json.loads(done.stdout.splitlines()[-1])
    kinds = ["binary", "multiple_choice", "numeric", "numeric", "numeric", "date", "numeric", "numeric"]
    assert seen["before"] == {title: [kind, False] for title, kind in zip(shapes, kinds, strict=True)}
    assert seen["after"] == dict.fromkeys(shapes, True)
    assert set(seen["curves"]) == {"number", "spread", "log", "wide", "wide spread"}
    assert seen["by address"] == "choice"
    stored = {
        each.question.title: each
        for each in cup.entrants.get(name="Template", is_bot=True).forecasts.order_by("id")
    }
    assert (stored["binary"].packed, stored["choice"].units[0]) == ("700000", pytest.approx(333_333, abs=1))
    assert float(*NUMERIC.numbers(stored["number"].units)) == pytest.approx(30, abs=3)
    assert float(*WIDE.numbers(stored["wide"].units)) == pytest.approx(100, abs=10)
    for title in "spread", "log", "date":
        shape = shapes[title]
        middle = shape.usual_values(stored[title].units)[1]
        assert float((middle - shape.lower) / (shape.upper - shape.lower)) == pytest.approx(0.4, abs=0.02)
    assert {each.reasoning_text for each in stored.values()} == {
        "In the open"
    } and PrivateComment.objects.count() == 8


def test_a_cdf_is_a_distributions_curve_and_a_numbers_median():
    cup, bot = make_tournament(), Bot(make_user())
    for shape in SPREAD, LOG, DATES:
        question = make_question(cup, shape=shape)
        assert bot.forecast(question, continuous_cdf=[1e-40, *EVEN[1:]]).status_code == 201
        assert shape.rows(question.forecasts.get().units) == tuple(range(2_500, 1_000_000, 5_000))
        own = bot.get(f"{BASE}posts/{id_of(question)}/").json()["question"]["my_forecasts"]["latest"]
        assert own["forecast_values"][1:-1] == EVEN[1:-1]
    for cdf, median in [
        (
            [0, 0.01, 0.02, 0.03, 0.4, 0.65, *(0.8 + edge / 970 for edge in range(195))],
            110,
        ),  # with a long tail
        ([0] * 40 + [0.5] * 41 + [1] * 120, 1500),
        ([0.6 + level / 4 for level in EVEN], 0),
        ([level / 4 for level in EVEN], 5000),
    ]:
        number = make_question(cup, shape=WIDE)
        bot.forecast(number, continuous_cdf=cdf)
        own = bot.get(f"{BASE}posts/{id_of(number)}/").json()["question"]["my_forecasts"]["latest"]
        bot.forecast(number, continuous_cdf=own["forecast_values"])
        assert {WIDE.numbers(each.units) for each in number.forecasts.all()} == {(median,)}


def test_a_cdf_is_forgiven_the_rounding_of_floats():
    cup, bot = make_tournament(), Bot(make_user())
    cdf = [-1e-17, *EVEN[1:100], EVEN[99] - 1e-9, *EVEN[101:-1], 1.0000000000000007]
    for shape in SPREAD, NUMERIC:
        question = make_question(cup, shape=shape)
        assert bot.forecast(question, continuous_cdf=cdf).status_code == 201
        assert bot.forecast(question, continuous_cdf=[*EVEN[:-1], 1.001]).status_code == 400


def test_a_post_has_what_the_client_reads_and_counts_no_hidden_forecasts():
    cup, bot = make_tournament(), Bot(make_user())
    question = make_question(cup, shape=LOG)
    ada, _ = make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    before = bot.get(f"{BASE}posts/{id_of(question)}/").json()
    assert before["question"]["scaling"]["continuous_range"][::50] == pytest.approx([1, 10, 100, 1000, 10000])
    forecast(ada, question, 0.1, 5, 0.9, 50)
    assert bot.get(f"{BASE}posts/{id_of(question)}/").json() == before and before["nr_forecasters"] == 2


def test_a_questions_number_finds_it_only_where_the_base_address_names_its_tournament():
    bot, question = Bot(make_user()), make_question(make_tournament())
    make_question(question.tournament, draft=True)
    make_question(make_tournament("hidden", visibility="members"))
    assert bot.get(f"{BASE}t/cup/posts/1/").json()["id"] == id_of(question)
    assert bot.get(f"{BASE}t/cup/posts/").json()["count"] == 1
    assert "/t/SLUG" in bot.get(f"{BASE}posts/1/").json()["message"]
    for path in "t/cup/posts/2/", "t/hidden/posts/1/":
        assert bot.get(BASE + path).status_code == 404


def test_an_ordinary_token_forecasts_as_its_accounts_own_entry():
    cup = make_tournament()
    question, ada = make_question(cup), make_entrant(cup, "Ada")
    assert Bot(ada.user).forecast(question, probability_yes=0.25, continuous_cdf=None).status_code == 201
    assert ada.forecasts.get().packed == "250000" and cup.entrants.count() == 1


def test_it_refuses_what_the_other_doors_refuse(set_clock):
    cup, bot = make_tournament(), Bot(make_user())
    binary, spread = make_question(cup, closes_at=in_days(1)), make_question(cup, shape=SPREAD)
    for question, sent in [
        (binary, {"probability_yes": 70}),
        (binary, {"probability_yes": "0.7"}),
        (binary, {"continuous_cdf": EVEN}),
        (spread, {"continuous_cdf": EVEN[1:]}),
        (spread, {"continuous_cdf": EVEN[::-1]}),
    ]:
        assert refusal(bot.forecast(question, **sent)) == (400, "bad_value", question.key)
    for body in {}, [], [1], [{}], [{"question": "1"}], [{"question": 10**40}]:
        assert bot.send("questions/forecast/", body).status_code in (400, 404)
    elsewhere = make_question(make_tournament("other", entry="invitation"))
    both = [{"question": id_of(each), "probability_yes": 0.5} for each in (binary, elsewhere)]
    assert (
        refusal(bot.send("questions/forecast/", both))[1] == "unknown_question" and not cup.entrants.exists()
    )
    assert refusal(bot.forecast(elsewhere, probability_yes=0.5)) == (403, "invitation_needed")
    asked = make_question(make_tournament("asking", entry="approval"))
    assert refusal(bot.forecast(asked, probability_yes=0.5)) == (403, "pending")
    assert refusal(Bot(host_of(cup)).forecast(binary, probability_yes=0.5)) == (403, "is_host")
    set_clock(in_days(2))
    assert refusal(bot.forecast(binary, probability_yes=0.5))[:2] == (409, "closed")
    assert (
        not Forecast.objects.exists()
        and not cup.entrants.exists()
        and refusal(Client().get(f"{BASE}posts/"))[0] == 401
    )


def test_first_forecasts_that_arrive_together_all_count(postgresql):
    cup, bot = make_tournament(), Bot(as_bot(make_user(), "Bot"))
    questions, together = [make_question(cup) for _ in range(4)], Barrier(4)

    def send(question):
        together.wait()
        with closing(connection):
            return copy(bot).forecast(question, probability_yes=0.5).status_code

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(send, questions)) == [201] * 4


def test_ids_find_no_tournament_that_its_name_would_not():
    bot, unlisted = Bot(make_user()), make_tournament(visibility="unlisted")
    question, hidden = make_question(unlisted), make_question(make_tournament("hidden", visibility="members"))
    for given in question.pk, id_of(question) + 1, id_of(hidden), id_of(make_question(unlisted, draft=True)):
        assert bot.get(f"{BASE}posts/{given}/").status_code == 404
    assert bot.get(f"{BASE}posts/?tournaments={unlisted.pk}").status_code == 404
    assert bot.titles(tournaments="") == [] and bot.titles() == ["Question 1"]


def test_posts_are_filtered_and_paged_with_the_unanswered_first():
    cup, bot = make_tournament(), Bot(make_user())
    _, ended, _, latest = (make_question(cup, **more) for more in ({}, {}, {"shape": CHOICE}, {}))
    resolve(ended, 1)
    bot.forecast(latest, probability_yes=0.5)
    assert bot.titles(statuses="open") == ["Question 3", "Question 1", "Question 4"]
    assert bot.titles(statuses="open", limit=1, offset=1) == ["Question 1"]
    assert bot.titles(statuses=["closed", "resolved"]) == ["Question 2"]
    assert bot.titles(forecast_type="multiple_choice") == ["Question 3"]
    assert bot.titles(open_time__gt="2199-01-01") == []


def test_a_filter_is_served_or_refused():
    cup, bot = make_tournament(), Bot(make_user())
    rain, snow, _ = (
        make_question(cup, title=title, closes_at=closes_at)
        for title, closes_at in (("Rain in Zürich", in_days(2)), ("Snow", in_days(1)), ("Sun", None))
    )
    bot.forecast(snow, probability_yes=0.5)
    own = bot.get(f"{BASE}users/me/").json()["id"]
    assert bot.titles(not_forecaster_id=own) == ["Sun", rain.title]
    assert bot.titles(forecaster_id=own) == ["Snow"]
    assert bot.titles(ids=[id_of(rain), id_of(snow)], tournaments="") == [rain.title, "Snow"]
    assert bot.titles(search="zurich rain") == [rain.title]
    assert bot.titles(order_by="open_time") == [rain.title, "Snow", "Sun"]
    assert bot.titles(order_by="scheduled_close_time") == ["Snow", rain.title, "Sun"]
    assert bot.titles(order_by="-scheduled_close_time") == ["Sun", rain.title, "Snow"]
    for name, value in [
        ("forecaster_id", own + 1),
        ("order_by", "-vote_score"),
        ("categories", "sport"),
        ("statuses", "opne"),
        ("cursor", "9" * 30),
        ("tournaments", "cup," * 21),
    ]:
        status, _, item = refusal(bot.get(f"{BASE}posts/", {name: value}))
        assert status == 400 and item.startswith(name)
    assert bot.get(f"{BASE}comments/", {"post": id_of(snow), "is_private": "false"}).status_code == 400


def test_following_next_lists_every_question_once_while_they_are_answered_and_close():
    cup, bot = make_tournament(), Bot(make_user())
    questions = {id_of(each): each for each in (make_question(cup) for _ in range(10))}
    bot.forecast(next(reversed(questions.values())), probability_yes=0.5)
    address, listed = f"{BASE}posts/?tournaments=cup&statuses=open&limit=3&offset=0", []
    while address:
        page = bot.get(address).json()
        for post in page["results"]:
            listed.append(post["id"])
            bot.forecast(questions[post["id"]], probability_yes=0.6)
        resolve(questions[listed[-1]], 1)
        address = page["next"]
    assert sorted(listed) == sorted(questions)


def test_a_public_comment_is_reasoning_and_a_private_one_is_its_writers_alone():
    cup = make_tournament()
    question, ada, rival = make_question(cup), make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    bot = Bot(ada.user)
    assert refusal(bot.comment(question, "Early", is_private=False)) == (409, "no_forecast")
    bot.forecast(question, probability_yes=0.5)
    for text, more in (
        ("Hush", {}),
        ("Hush", {}),
        *((each, {"is_private": False}) for each in ("One", "Two", "Two")),
    ):
        assert bot.comment(question, text, **more).status_code == 201
    assert list(Reasoning.objects.order_by("pk").values_list("text", "forecast__packed")) == [
        ("One", "500000"),
        ("One\n\nTwo", "500000"),
    ]
    assert "One" not in client_for(rival.user).get("/t/cup/questions/1/").text
    resolve(question, 1)
    assert refusal(bot.comment(question, "I knew", is_private=False))[:2] == (409, "closed")
    for reader in rival.user, host_of(cup):
        page = client_for(reader).get("/t/cup/questions/1/").text
        assert (
            "Two" in page
            and "Hush" not in page + Bot(reader).get(f"{BASE}comments/?post={id_of(question)}").text
        )
    assert [
        each["text"] for each in bot.get(f"{BASE}comments/?post={id_of(question)}").json()["results"]
    ] == ["Hush"]
    assert own_data(ada.user)["entries"][0]["comments"][0]["text"] == "Hush"
    delete_own_data(ada.user)
    assert not PrivateComment.objects.exists()


@pytest.mark.django_db
def test_a_comment_that_overtakes_an_update_does_not_bring_back_the_older_forecast():
    question = make_question(make_tournament(mechanism="standard"))
    entrant = make_entrant(question.tournament, "Ada")
    forecast(entrant, question, 0.1)
    update = [Answer.to(question, [Decimal("0.9")])]
    arrived_at = timezone.now()
    add_comment(entrant, question, "Why", private=False, author=entrant.user, arrived_at=timezone.now())
    submit_forecasts(question.tournament, entrant, update, arrived_at=arrived_at)
    assert latest_forecasts(entrant)[question.pk].packed == "900000"
