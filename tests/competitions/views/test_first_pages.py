"""What people meet first: the simulated tournaments, plain words, presets and a host's next step."""

import re
from datetime import UTC, datetime

import pytest
from django.utils import timezone

from competitions.demo.making import queue_demo
from competitions.formats.questions.writing import delete_question
from competitions.jobs.worker import perform_run, sweep
from competitions.models import Forecast, Run, Tournament
from competitions.people.invitations import create_invitation
from competitions.tournaments.presets import PRESETS
from tests import publishing
from tests.factories import (
    board_rows,
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    played_tournament,
    resolve,
    resolve_all,
    work,
)
from tests.pages import figures, form_values, says, soup_of, submit
from tests.publishing import publish

pytestmark = pytest.mark.django_db

TERMS = """WOMAC Blend ELF FTRL annulled beacon bundle calibration checkpoint coverage cutoff digest
guest loss mechanism median observer panel receipt reference resample seal"""
NEVER = re.compile(
    r"brier\b(?! score\))|regret|quantile|bootstrap|log-odds|exponent|learner|\bscope|revision|workings|η|Σ",
    re.I,
)


def with_demo():
    queue_demo()
    assert "preparing" in says(client_for().get("/"))
    for _ in range(10):
        for run in Run.objects.filter(state=Run.State.PENDING).order_by("id"):
            perform_run(run.pk)
    assert not Run.objects.exclude(state=Run.State.DONE).exists()


def check_the_series_and_the_live_round():
    visitor, host = client_for(), client_for(make_user(is_superuser=True))
    table = visitor.get("/api/v1/series/demo-cups/table/").json()
    assert table["count"] == 32 and table["results"][0]["points"] > 100  # one row a name, across the cups
    assert visitor.get("/api/v1/tournaments/demo-berries/").json()["metric"] == "auc"

    assert [bool(soup_of(each.get("/")).select("[href='/t/demo-live/']")) for each in (visitor, host)] == [
        0,
        1,
    ]
    assert soup_of(host.get("/t/demo-live/")).select("[href='/t/demo-live/present/']")
    visitor.post("/t/demo-live/live/", {"name": "Ada"})
    host.post("/t/demo-live/present/", {"at": "lobby"})
    assert "coffee" in soup_of(visitor.get("/t/demo-live/live/")).select_one("[data-step=open] h2").text


def test_a_new_site_has_simulated_tournaments_whose_first_pages_explain_their_words():
    with_demo()
    assert "preparing" not in says(client_for().get("/"))
    user = make_user()
    check_the_series_and_the_live_round()
    one_of_each = Tournament.objects.filter(slug__in=["demo", "demo-cup", "demo-berries"])
    for tournament in one_of_each:
        tournament.entrants.filter(number=3).update(user=user, claimable=False)
    tabs = (
        "",
        "leaderboard/",
        "leaderboard/3/",
        "rules/",
        "join/",
        "forecast/",
        "crowd/",
        "me/",
        "result/",
        "submit/",
    )
    questions = (f"questions/{number}/" for number in (1, 14, 16, 17))
    paths = [
        "/",
        *(f"/t/{each.slug}/{tab}" for tab in (*tabs, *questions) for each in one_of_each),
    ]
    shown, unexplained = 0, []
    for client in client_for(), client_for(user):
        for path, page in ((path, client.get(path)) for path in paths):
            if page.status_code == 200:
                shown, main = shown + 1, soup_of(page).main
                assert main.select("[data-says=simulated]")
                words = " ".join(each.text for each in main.select(".words dt")).lower()
                for part in main.select(".words, pre, code"):
                    part.decompose()
                text = main.get_text(" ")
                used = (
                    term for term in TERMS.split() if re.search(rf"\b{term}", text, re.I * term.islower())
                )
                unexplained += [(path, term) for term in used if term.lower() not in words]
                unexplained += [(path, term) for term in NEVER.findall(text)]
    assert unexplained == [] and shown > 40
    assert "over-time" in says(client_for().get("/t/demo/questions/14/"))
    assert soup_of(client_for().get("/t/demo-cup/result/")).select(".podium li")


def test_a_site_that_has_anything_gets_no_simulated_data():
    make_user()
    queue_demo()
    assert not Run.objects.exists()


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_needs_only_a_title_and_folds_away_what_it_does_not_ask(preset):
    host, page = client_for(make_user(may_host=True)), f"/new/?preset={preset}"
    fields = soup_of(host.get(page)).select("main form :is(input, select, textarea):not([type=hidden])")
    shown = [each["name"] for each in fields if not each.find_parent("details")]
    typed = [each["name"] for each in fields if each.get("type") != "radio"]
    assert len(typed) == len(set(typed))
    submit(host, page, {"title": "Autumn Cup"})
    made = Tournament.objects.get()
    assert re.fullmatch(r"autumn-cup-\w{6}", made.slug)
    assert made.closes_at > timezone.now() if "closes_at" in shown else made.closes_at is None
    assert (made.visibility, made.checkpoints, made.format == "test_set", " ".join(shown)) == {
        "class": ("unlisted", 1, False, "title closes_at"),
        "live": ("unlisted", 1, False, "title"),
        "yearly": ("listed", 1, False, "title closes_at prizes currency bots_can_win"),
        "season": ("listed", 20, False, "title closes_at checkpoints"),
        "organisation": ("members", 1, False, "title domains allow_proposals"),
        "kaggle": ("listed", 1, True, "title closes_at metric team_size daily_submissions"),
    }[preset]


def test_a_live_round_takes_walk_ins_and_shows_the_crowd_at_the_close():
    submit(client_for(make_user(may_host=True)), "/new/?preset=live", {"title": "Keynote"})
    made = Tournament.objects.get()
    assert (made.walk_ins, made.mechanism, made.crowd) == (True, "standard", "closed")
    assert (made.options["missed"], made.options["min_coverage"]) == ("neutral", 0)


def test_an_organisation_shows_the_crowd_and_does_not_punish_a_newcomer():
    submit(client_for(make_user(may_host=True)), "/new/?preset=organisation", {"title": "Plans"})
    made = Tournament.objects.get()
    assert (made.mechanism, made.crowd, made.entry) == ("standard", "answered", "invitation")
    invitation = create_invitation(made, host=host_of(made))
    early, late = (make_entrant(made, name, invitation=invitation) for name in ("Early", "Late"))
    questions = [make_question(made) for _ in range(3)]
    for question in questions:
        forecast(early, question, 0.8)
    forecast(late, questions[-1], 0.9)
    resolve_all(questions, (1, 1, 1))
    assert [row[:2] for row in board_rows(made)] == [("Late", 1), ("Early", 2)]


def test_the_console_leads_a_host_from_the_first_question_to_the_result(set_clock):
    cup = make_tournament(mechanism="standard", closes_at=in_days(1))

    def steps():
        return [
            code for code in says(client_for(host_of(cup)).get("/t/cup/host/")) if re.match("to-|done", code)
        ]

    assert steps() == ["to-write"]
    question = make_question(cup)
    assert steps() == ["to-invite"]
    forecast(make_entrant(cup), question, 0.7)
    assert steps() == ["to-wait"]
    set_clock(in_days(2)), sweep()
    assert steps() == ["to-resolve"]
    resolve(question, 1), work()
    assert steps() == ["to-publish"]
    later = make_question(cup, opens_at=in_days(1), closes_at=in_days(2))
    assert steps() == ["to-write"]
    delete_question(later, host=host_of(cup))
    publish(cup)
    assert steps() == ["done"]


def test_the_front_page_opens_with_what_is_left_to_answer():
    cup = make_tournament()
    first, *others = (make_question(cup) for _ in range(3))
    entrant = make_entrant(cup)
    forecast(entrant, first, 0.7)
    assert figures(client_for(entrant.user).get("/"), "to-answer") == {"2"}
    assert "to-answer" not in says(client_for(make_user()).get("/"))
    for question in others:
        forecast(entrant, question, 0.7)
    assert "to-answer" not in says(client_for(entrant.user).get("/"))


def test_a_board_opens_plainly_and_its_explanation_with_the_calls_that_mattered():
    cup = make_tournament(mechanism="standard")
    questions = [make_question(cup, title=title) for title in ("Good", "Bad", "Even")]
    for name, chances in {"Ada": (0.9, 0.2, 0.6), "Ben": (0.5, 0.7, 0.6)}.items():
        entrant = make_entrant(cup, name)
        for question, chance in zip(questions, chances, strict=True):
            forecast(entrant, question, chance)
    for question in questions:
        resolve(question, 1)
    work()
    board = soup_of(client_for(entrant.user).get("/t/cup/leaderboard/"))
    assert [each.text for each in board.select("thead th")] == ["Rank", "Entrant", "Score", "Answered"]
    assert "Ben" in board.select_one("tr.own").text
    why = soup_of(client_for().get("/t/cup/leaderboard/1/"))
    assert [[each.text for each in why.select(f"[data-says={tone}] a")] for tone in ("helped", "hurt")] == [
        ["Good"],
        ["Bad"],
    ]


def test_a_cards_deadline_is_the_day_that_its_tournament_means():
    make_tournament(timezone="America/New_York", closes_at=datetime(2199, 2, 1, 4, 59, tzinfo=UTC))
    facts = soup_of(client_for().get("/")).select_one(".glance").text
    assert "31 Jan 2199" in facts and "EST" in facts


def test_the_front_page_leads_back_to_answers_that_wait_for_joining():
    make_question(make_tournament(visibility="unlisted"))
    user = make_user()
    client = client_for(user)
    client.post("/t/cup/forecast/", form_values(client.get("/t/cup/forecast/")) | {"forecast-1-0": "70"})
    elsewhere = client_for(user)
    submit(elsewhere, soup_of(elsewhere.get("/")).select_one("[data-says=drafted] a")["href"], {})
    assert Forecast.objects.exists() and "drafted" not in says(elsewhere.get("/"))


def test_a_host_is_told_that_a_question_resolved_before_any_checkpoint_counts_for_nobody(set_clock):
    cup = make_tournament(options={"checkpoints": 10}, closes_at=in_days(10))
    make_question(cup)
    page = "/t/cup/host/questions/1/resolve/"
    assert "before-checkpoints" in says(client_for(host_of(cup)).get(page))
    set_clock(in_days(1.1))
    assert "before-checkpoints" not in says(client_for(host_of(cup)).get(page))


def test_a_questions_page_offers_its_host_no_action_once_the_result_is_published():
    cup, questions, _ = played_tournament()
    host, resolving = client_for(host_of(cup)), 'a[href$="/1/resolve/"]'
    resolve_all(questions)
    assert soup_of(host.get("/t/cup/questions/1/")).select(resolving)
    publishing.publish(cup)
    assert not soup_of(host.get("/t/cup/questions/1/")).select(resolving)
