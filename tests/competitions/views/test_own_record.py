import pytest

from competitions.boards.reading import rank_history
from competitions.models import Run
from competitions.people.entrants import disqualify_entrant
from tests import publishing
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
    resolve_all,
    work,
)
from tests.pages import figures, figures_in, soup_of

pytestmark = pytest.mark.django_db


def record(entrant):
    return client_for(entrant.user).get("/t/cup/me/")


@pytest.mark.parametrize("mechanism", ["standard", "womac", "elf"])
def test_one_who_has_become_a_guest_has_no_rank_now(mechanism):
    cup, questions, _ = played_tournament(mechanism=mechanism)
    eve = make_entrant(cup, "Eve")
    forecast(eve, questions[0], 1)
    resolve_all(questions[:1])
    assert record(eve).context["rank_chart"]["description"].endswith("now 1.")
    resolve_all(questions[1:3], (0, 1))
    page = record(eve)
    assert page.context["rank_chart"]["description"].endswith("now unranked.")
    assert "guest" in soup_of(page).select_one("#public").text
    assert client_for().get(soup_of(page).select_one("#public a")["href"]).status_code == 200


def test_one_who_is_disqualified_reads_why_and_no_rank_before_or_after_scoring():
    cup, questions, [ada, *_] = played_tournament()
    resolve_all(questions)
    disqualify_entrant(ada, host=host_of(cup), reason="Two accounts")
    for _ in range(2):
        page = record(ada)
        assert "Two accounts" in soup_of(page).select_one("#disqualified").text
        assert not soup_of(page).select("#public")
        assert page.context["rank_chart"]["description"].endswith("now unranked.")
        work(Run.Kind.SCORING)


def test_the_final_place_appears_with_the_result():
    cup, questions, entrants = played_tournament(mechanism="standard", final_scope="private")
    resolve_all(questions, (1, 0, 1, 0))
    publishing.seal(cup)
    assert not soup_of(record(entrants[0])).select("#final")
    publishing.publish(cup)
    places = [soup_of(record(entrant)).select_one("#final strong").text for entrant in entrants]
    assert places == ["3rd", "4th", "2nd", "1st"]


def test_a_lotterys_final_place_is_the_one_drawn():
    cup, questions, entrants = played_tournament(mechanism="ftrl")
    resolve_all(questions)
    drawn = {number: place for place, number, _ in publishing.publish(cup).places}
    assert [record(each).context["final"].place for each in entrants] == [drawn.get(n) for n in (1, 2, 3, 4)]


def test_the_overview_of_a_drawn_lottery_has_places_and_never_calls_odds_a_rank():
    cup, questions, entrants = played_tournament(mechanism="ftrl", randomness_source="Dice", prizes=[100])
    resolve_all(questions)
    assert "Your rank" not in client_for(entrants[0].user).get("/t/cup/").text
    drawn = {number: place for place, number, _ in publishing.publish(cup).places}
    for entrant in entrants:
        page, place = client_for(entrant.user).get("/t/cup/"), drawn.get(entrant.number)
        assert figures(page, "own-place") == ({str(place)} if place else set())
    assert [name.text for name in soup_of(page).select(".leaders .name")] == [
        entrants[number - 1].name for number in drawn
    ]


@pytest.mark.parametrize(("third", "prize"), [(2500, "175"), (3000, "60")])
def test_a_ties_headline_says_each_only_of_equal_prizes(third, prize):
    cup = make_tournament(mechanism="standard", prizes=[10000, 5000, third])
    question = make_question(cup)
    for name in "ABC":
        forecast(make_entrant(cup, name), question, 0.8)
    resolve_all([question])
    publishing.publish(cup)
    headline = soup_of(client_for().get("/t/cup/result/")).select_one(".occasion h2 + p").text
    assert figures_in(headline) == {"3", prize}
    assert ("each" in headline) == (prize == "60")


def test_a_bot_is_labelled_wherever_it_leads_or_wins():
    cup = make_tournament(mechanism="standard", bots_can_win=True)
    question = make_question(cup)
    forecast(make_entrant(cup, "Ada", is_bot=True), question, 0.8, reasoning="Clouds")
    resolve_all([question])
    publishing.publish(cup)
    places = {"": ".leaders", "result/": ".podium, #places", "questions/1/": "article"}
    for path, selector in places.items():
        found = soup_of(client_for().get(f"/t/cup/{path}")).select(selector)
        assert found and all("Bot" in each.text for each in found), path


def test_womacs_history_begins_with_the_board_where_the_standard_rule_stood_in():
    _, questions, [ada, *_] = played_tournament()
    resolve_all(questions[:1])
    resolve_all(questions[1:2], [0])
    shown = record(ada).context["rank"]
    assert shown != 1
    assert [rank for _, rank in rank_history(ada, "womac")] == [1, shown]


def test_a_call_is_among_the_worst_only_if_it_was_bad():
    cup = make_tournament()
    ada = make_entrant(cup)
    calls = {
        "sure": ({}, [0.99], 1),
        "good": ({}, [0.8], 1),
        "a shrug": ({}, [0.5], 1),
        "leaning right": ({"shape": CHOICE}, [0.4, 0.3, 0.3], "Red"),
        "near the middle": ({"shape": NUMERIC}, [52], 50),
        "wrong": ({}, [0.45], 1),
    }
    questions = [make_question(cup, title=title, **fields) for title, (fields, _, _) in calls.items()]
    for question in questions:
        forecast(ada, question, *calls[question.title][1])
    resolve_all(questions, [outcome for _, _, outcome in calls.values()])
    page = soup_of(record(ada))
    assert {link.text for link in page.select("#best a")} == calls.keys() - {"a shrug", "wrong"}
    assert [link.text for link in page.select("#worst a")] == ["wrong"]
