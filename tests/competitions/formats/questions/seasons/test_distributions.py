import json
from io import StringIO

import pytest
from django.core.management import call_command

import scoring
from competitions.core.options_and_ranges import read_shape
from competitions.formats.questions.files.tournament import read_tournament
from competitions.formats.questions.resolutions import annul_question
from competitions.models import Forecast, Tournament
from competitions.publishing.archives import archived
from competitions.publishing.seals import receipt_of
from competitions.tables.problems import FileError
from competitions.tables.source import Source
from scoring.results import Bundle, Invalid, Receipt, verify
from tests.competitions.publishing.worlds import bundle_of
from tests.factories import (
    SPREAD,
    board_rows,
    body_of,
    client_for,
    forecast,
    host_of,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    resolve,
)
from tests.pages import faults, form_values, notices, previewed, says, soup_of, submit
from tests.publishing import publish
from tests.results.examples import members, zipped
from tests.shared import shared

pytestmark = pytest.mark.django_db

API, FORM = "/api/v1/tournaments/cup/", "/t/cup/forecast/"
DATES = read_shape("distribution", lower="2030-01-01", upper="2030-12-31")
JSON = {"content_type": "application/json"}


@pytest.fixture
def cup():
    return make_tournament(mechanism="standard")


def typed(*texts):
    return {f"forecast-1-{index}": text for index, text in enumerate(texts)}


def saved():
    return list(Forecast.objects.order_by("id").values_list("packed", flat=True))


def test_the_form_takes_three_values_and_puts_them_in_order_without_javascript(cup):
    make_question(cup, shape=SPREAD)
    client = client_for(make_entrant(cup).user)
    assert notices(submit(client, FORM, typed("1", "", "3")), "alert") and not saved()
    asked = submit(client, FORM, typed("70", "20,5", "150"))
    again = form_values(asked)
    assert not saved() and again.items() >= typed("20.5", "70", "150").items()
    assert soup_of(asked).select_one(".item .chart .line")["d"]
    client.post(FORM, again)
    assert saved() == ["0.1,20.5,0.5,70,0.9,150"]


def test_adding_reasoning_on_the_form_keeps_a_bots_own_points(cup):
    entrant = make_entrant(cup)
    forecast(entrant, make_question(cup, shape=SPREAD), 0, 0, 0.25, 10, 1, 85)
    client = client_for(entrant.user)
    assert form_values(client.get(FORM)).items() >= typed("4", "35", "75").items()
    submit(client, FORM, {"reasoning-1": "Because"})
    assert saved() == ["0,0,0.25,10,1,85"] * 2


@pytest.mark.parametrize(
    ("shape", "quantiles"),
    [
        ({"lower": 0, "upper": 10, "unit": "kg"}, {"0.1": 2, "0.5": 3.5, "0.9": 70}),
        ({"lower": 1, "upper": 1000, "axis": "log"}, {"0.2": [2, 8], "1": 0.1 + 0.2 + 9}),
        (
            {"lower": "2030-01-01", "upper": "2030-12-31"},
            {"0.1": "2030-03-01", "0.9": "2031-01-05T12:00:00+00:00"},
        ),
        ({"lower": 0, "upper": 1}, {f"{step / 200:g}": step / 7 for step in range(201)}),
    ],
)
def test_the_api_reads_back_what_it_took_and_the_export_scores_as_the_site_does(cup, shape, quantiles):
    host, entrant = client_for(host_of(cup)), client_for(make_entrant(cup, "Ada").user)
    question = host.post(f"{API}questions/", {"title": "?", "kind": "distribution", **shape}, **JSON).json()
    assert question.items() >= shape.items()
    assert (
        entrant.post(f"{API}forecasts/", {"question": "q1", "quantiles": quantiles}, **JSON).status_code
        == 201
    )
    assert entrant.get(f"{API}forecasts/").json()["results"][0]["quantiles"] == quantiles
    assert host.put(f"{API}questions/1/resolution/", {"outcome": shape["upper"]}, **JSON).status_code == 200
    [(_, _, score)] = board_rows(cup)

    files = [
        Source(name, host.get(f"{API}export/{name}.csv").getvalue()) for name in ("forecasts", "questions")
    ]
    read = read_tournament(*files)
    assert read.questions[0].shape == cup.questions.get().shape
    assert scoring.score_sheet(read.sheet(), "standard").scores.tolist() == [score]
    assert "curves" in says(entrant.get("/t/cup/questions/1/"))
    for path in (
        "/t/cup/me/",
        "/t/cup/crowd/",
        "/t/cup/leaderboard/1/?mechanism=peer_log",
        "/account/data.json",
    ):
        assert entrant.get(path).status_code == 200


@pytest.mark.parametrize(
    "quantiles",
    [
        {"0.5": 1},
        {"0.1": 5, "0.9": 4},
        {"10": 1, "90": 2},
        {"0.1": "1", "0.9": 2},
        {"a": 1, "0.9": 2},
        [1, 2],
        {"0.1": [], "0.9": None},
    ],
)
def test_the_api_refuses_what_is_no_distribution(cup, quantiles):
    make_question(cup, shape=SPREAD)
    answer = client_for(make_entrant(cup).user).post(
        f"{API}forecasts/", {"question": "q1", "quantiles": quantiles}, **JSON
    )
    assert (answer.status_code, "bad_value" in answer.text, saved()) == (400, True, [])


@pytest.mark.parametrize(
    ("given", "field"),
    [
        ({"lower": "0", "upper": "10", "axis": "log"}, "upper"),
        ({"lower": "2030-01-01", "upper": "10"}, "upper"),
        ({"lower": "2030-01-01", "upper": "2031-01-01", "axis": "log"}, "axis"),
        ({"lower": "2030-01-01", "upper": "2031-01-01", "kind": "numeric"}, "kind"),
        ({"lower": "", "upper": "10"}, "lower"),
    ],
)
def test_a_host_is_told_which_part_of_a_range_is_wrong(cup, given, field):
    page = submit(
        client_for(host_of(cup)), "/t/cup/host/questions/new/", {"title": "?", "kind": "distribution"} | given
    )
    assert list(faults(page)) == [field]


def test_the_template_is_filled_in_and_uploaded_with_dates_as_a_spreadsheet_saves_them(cup):
    make_question(cup, shape=DATES)
    client = client_for(make_entrant(cup).user)
    header, *rows = body_of(client.get(f"{FORM}template.csv")).splitlines()
    filled = [
        row.removesuffix(",,") + f",{date},"
        for row, date in zip(rows, ("1/2/2030", "25/3/2030", "1/9/2030"), strict=True)
    ]
    client.post(previewed(client, f"{FORM}upload/", "\n".join([header, *filled])).redirect_chain[-1][0])
    assert form_values(client.get(FORM)).items() >= typed("2030-02-01", "2030-03-25", "2030-09-01").items()


QUESTIONS = "question,kind,outcome,lower,upper\nq,distribution,5,0,10\nn,,5,0,10\n"
LONG = "forecaster,question,quantile,value\n"


@pytest.mark.parametrize(
    ("forecasts", "named"),
    [
        (LONG + "A,q,0.1,6\nA,q,0.9,4", "out of order"),
        (LONG + "A,q,10,4\nA,q,90,6", "not a quantile"),
        (LONG + "A,q,,4", "needs a “quantile”"),
        (LONG + "A,n,0.5,4", "takes no quantile"),
        (LONG + "A,q,0.1,4\nA,q,0.9,lots", "not a number"),
        ("forecaster,q\nA,4", "a row a point"),
        (
            "forecaster,question,quantile,value,made_at\nA,q,0.1,4,2020-01-01 1:00\n"
            "A,q,0.9,6,2020-01-01 1:01",
            "same time",
        ),
    ],
)
def test_a_file_is_told_what_is_wrong_with_its_points(forecasts, named):
    with pytest.raises(FileError, match=named):
        read_tournament(Source("f", forecasts.encode()), Source("q", QUESTIONS.encode()))


def test_a_bundle_holds_the_points_that_stood_and_a_changed_one_is_caught(cup):
    question, ada = make_question(cup, shape=SPREAD), make_entrant(cup, "Ada")
    forecast(ada, question, 0.1, 1, 0.9, 2)
    forecast(ada, question, 0.1, 20.5, 0.9, 60, reasoning="Private thoughts")
    resolve(question, 40)
    result = publish(cup)
    files = members(archived(result.bundle_id))
    assert files["points.csv"] == b"question,number,points\n1,0,0.1,20.5,0.9,60\n"
    assert not any(b"thoughts" in content for content in files.values())
    receipt = Receipt.from_bytes(receipt_of(result.seal, ada).to_bytes())
    assert verify(bundle_of(result), receipt).ok
    assert "agrees" in says(client_for(ada.user).get("/t/cup/result/1/me/"))
    assert client_for(ada.user).get(f"{API}results/1/me/").json()["results"][0]["units"] == [
        0.1,
        20.5,
        0.9,
        60,
    ]

    def with_points(text):
        return Bundle.from_bytes(zipped(files | {"points.csv": f"question,number,points\n{text}"}))

    assert "points on question 1" in verify(with_points("1,0,0.1,30,0.9,60\n")).mismatch
    for text in "", "1,0,x\n", "1,0,0.1,1,0.9,2\n1,0,0.1,1,0.9,3\n", "1,0," + "1," * 20_000:
        with pytest.raises(Invalid):
            with_points(text)


@pytest.mark.either_database
@pytest.mark.parametrize(
    ("data", "flags", "case"),
    [
        (
            "metaculus_pros",
            ["--mechanism=blend", "--checkpoints=20", "--missed=field", "--least-weight=0.25"],
            ("metaculus_pros", 4),
        ),
        ("fpt_quantiles", ["--least-weight=0.25"], ("fpt_quantiles", 3)),
        ("acx2023", ["--mechanism=peer_log"], None),
    ],
)
def test_real_tournaments_go_from_import_to_a_result_that_verifies(data, flags, case, tmp_path):
    files = [shared(f"data/{data}/{name}.csv") for name in ("forecasts", "questions")]
    call_command("import_tournament", "real", *files, *flags, stdout=StringIO(), stderr=StringIO())
    real = Tournament.objects.get()
    real.hosts.create(user=make_user())
    for question in real.questions.filter(resolution=None):
        annul_question(question, host=host_of(real), reason="It never resolved")
    result = publish(real)

    wanted = "f0536"  # as the real contest had it
    if case:
        scores = json.loads(shared(f"cases/seasons/{case[0]}.json").read_text())["runs"][case[1]]["scores"]
        wanted = min(scores, key=scores.get)
        found = {name: score for name, _, score in board_rows(real, "private", "blend")}
        assert found == pytest.approx(scores, abs=2e-6)
    assert real.entrants.get(number=result.places[0][1]).name == wanted
    (tmp_path / "bundle.zip").write_bytes(archived(result.bundle_id))
    call_command("verify", tmp_path / "bundle.zip", "--entrant=1", stdout=(said := StringIO()))
    assert said.getvalue().endswith("Verified.\n")


@pytest.mark.parametrize(
    ("saved", "typed"), [((), (500, 600, 700)), ((0.05, 1, 0.25, 2, 0.5, 10, 0.95, 90), (1, 12, 70))]
)
def test_the_form_asks_before_it_saves_a_curve_outside_the_range_or_over_a_finer_one(saved, typed):
    cup = make_tournament()
    question, ada = make_question(cup, shape=SPREAD), make_entrant(cup)
    if saved:
        forecast(ada, question, *saved)
    client = client_for(ada.user)
    asked = submit(client, FORM, {f"forecast-1-{box}": value for box, value in enumerate(typed)})
    assert ada.forecasts.count() == bool(saved)
    client.post(FORM, form_values(asked))
    assert ada.forecasts.latest("pk").units[1::2] == typed


def test_a_curve_that_ruled_the_outcome_out_is_no_best_call():
    cup = make_tournament()
    question, ada = make_question(cup, shape=SPREAD), make_entrant(cup)
    forecast(ada, question, 0.1, 500, 0.9, 700)
    resolve(question, 98)
    record = soup_of(client_for(ada.user).get("/t/cup/me/"))
    assert record.select("#worst li") and not record.select("#best li")


@pytest.mark.parametrize("text", ["[a]: http://x/" + "é" * 9900 + "\n\n" + "[a] " * 250, "[a] <b>" * 2500])
def test_reasoning_cannot_swell_a_page(text):
    cup = make_tournament()
    forecast(make_entrant(cup), make_question(cup), 0.5, reasoning=text)
    page = client_for(host_of(cup)).get("/t/cup/questions/1/").content
    assert len(page) < 100_000 and b"[a] " in page and b"<b>[a]" not in page


def test_a_stale_tab_says_what_it_replaced_and_gives_back_reasoning_that_came_too_late():
    cup = make_tournament()
    first, second, ada = make_question(cup), make_question(cup), make_entrant(cup)
    client = client_for(ada.user)
    stale = form_values(client.get(FORM)) | {
        "forecast-1-0": 30,
        "forecast-2-0": 30,
        "reasoning-2": "A long essay",
    }
    forecast(ada, first, 0.77)
    resolve(second, 1)
    page = client.post(FORM, stale, follow=True).text
    assert "77%" in page and "A long essay" in page
