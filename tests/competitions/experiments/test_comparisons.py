import pytest

from competitions.models import Run, Tournament
from scoring.lab.strategies import STRATEGIES
from scoring.lab.worlds import MECHANISMS
from tests.demo import create_demo
from tests.factories import (
    client_for,
    host_of,
    make_user,
    played_tournament,
    resolve_all,
    work,
)
from tests.pages import faults, figures, form_values, says, soup_of, submit, text_of

pytestmark = pytest.mark.django_db

COMPARE = "/t/demo/host/compare/"


def test_a_host_compares_mechanisms_in_the_background():
    create_demo()
    client = client_for(make_user(is_superuser=True))
    assert figures(
        submit(client, COMPARE, {"train": "5, 8", "splits": "10", "mechanisms": ["womac"]}), "comparing"
    ) == {"0%"}
    assert faults(submit(client, COMPARE, {})) == {"__all__": ["already_running"]}
    work(Run.Kind.EXPERIMENT)
    page = client.get(COMPARE)
    assert figures(page, "comparison") >= {"10", "14", "4", "40"}
    assert figures(page, "no-choice") == {"20", "10"}
    run = client.get(f"/api/v1/tournaments/demo/experiments/{page.context['run'].pk}/").json()
    spearman = {(each["mechanism"], each["train"]): each["spearman"] for each in run["result"]["results"]}
    assert list(spearman) == [("standard", 5), ("womac", 5), ("standard", 8), ("womac", 8)]
    assert f"8 WOMAC {run['result']['results'][3]['pearson']:.2f} {spearman['womac', 8]:.2f}" in text_of(page)


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({"train": [14]}, "bad_sizes"),
        ({"splits": 10**6}, "too_many"),
        ({"mechanisms": ["x"]}, "bad_mechanism"),
    ],
)
def test_an_impossible_comparison_is_refused_at_once(body, code):
    create_demo()
    response = client_for(make_user(is_superuser=True)).post(
        "/api/v1/tournaments/demo/experiments/", body, "application/json"
    )
    assert (response.status_code, code in response.text) == (400, True)
    assert not Run.objects.filter(kind=Run.Kind.EXPERIMENT).exists()


def test_the_planner_simulates_a_bounded_size():
    client = client_for(make_user(may_host=True))
    page = client.get("/planner/", {"entrants": 20, "questions": 10, "herding": 0.3})
    assert page.context["plan"].verdict.sentence in says(page).values()
    shown = [*page.context["plan"].selection.picks, *page.context["gains"].gains]
    assert {each.mechanism for each in shown} == set(MECHANISMS)
    assert all(each.title in text_of(page) for each in shown)
    assert all(strategy.title in text_of(page) for strategy in STRATEGIES.values())
    assert "plan" not in client.get("/planner/", {"entrants": 10**6, "questions": 10, "herding": 0.3}).context


@pytest.mark.parametrize("lottery", ["elf", "ftrl"])
def test_a_host_sees_a_lotterys_odds_at_their_size_before_it_is_saved(lottery):
    client = client_for(make_user(may_host=True))
    asked = submit(
        client, "/new/", {"title": "Cup", "slug": "cup", "mechanism": lottery, "expected_entrants": "50"}
    )
    assert "2.00%" in figures(asked, "odds")
    assert 0.02 < asked.context["odds"].chance < 0.03
    resized = client.post("/new/", form_values(asked) | {"expected_entrants": "10"})
    assert "10.00%" in figures(resized, "odds")
    assert not Tournament.objects.exists()
    client.post("/new/", form_values(resized))
    assert Tournament.objects.get().mechanism == lottery


def test_the_crowd_on_private_questions_is_for_hosts():
    tournament, questions, entrants = played_tournament()
    resolve_all(questions), work()
    assert "Question 4" in text_of(client_for(host_of(tournament)).get("/t/cup/crowd/record/"))
    assert "Question 4" not in text_of(client_for(entrants[0].user).get("/t/cup/crowd/record/"))
    assert client_for(entrants[0].user).get("/api/v1/tournaments/cup/crowd/?board=private").status_code == 404


def test_a_comparison_of_four_entrants_shows_no_correlation():
    tournament, questions, _ = played_tournament()
    resolve_all(questions)
    client = client_for(host_of(tournament))
    submit(client, "/t/cup/host/compare/", {"splits": "20"})
    work(Run.Kind.EXPERIMENT)
    page = client.get("/t/cup/host/compare/")
    assert "no-choice" in says(page) and len(page.context["charts"]) == 1
    assert len(soup_of(page).select("#experiment thead th")) == 4
