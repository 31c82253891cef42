import pytest
from django.utils import timezone

from competitions.formats.questions.writing import reopen_questions, update_question
from competitions.models import Run
from competitions.people.entrants import disqualify_entrant
from competitions.people.entry import join_tournament, take_role
from competitions.people.invitations import create_invitation
from competitions.tournaments.settings import update_tournament
from tests.factories import (
    CHOICE,
    SPREAD,
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_observer,
    make_question,
    make_tournament,
    make_user,
    refused,
    resolve,
)
from tests.pages import faults, figures, says, submit
from tests.publishing import publish

from .calls import API, crowd

pytestmark = pytest.mark.django_db


def answered(rule, **fields):
    cup = make_tournament(mechanism="standard", crowd=rule, closes_at=in_days(1))
    question, entrants = make_question(cup, **fields), [make_entrant(cup, name) for name in "ABCDEF"]
    for place, entrant in enumerate(entrants[:5]):
        forecast(entrant, question, (place + 1) / 10)
    return cup, question, entrants


def test_it_takes_five_and_moves_only_after_five_have_changed_and_once_a_minute(wait):
    cup = make_tournament(mechanism="standard", crowd="always")
    question, entrants = make_question(cup), [make_entrant(cup, name) for name in "ABCDEF"]

    def say(probability, who):
        for entrant in who:
            forecast(entrant, question, probability)

    say(0.1, entrants[:4]), wait()
    assert crowd() == []
    say(0.2, entrants[4:5]), wait()
    assert crowd() == [[0.1]]
    for probability in 0.7, 0.8, 0.9:  # the same four, however often
        say(probability, entrants[:4]), wait()
    say(0.2, entrants[4:5]), wait()  # which is no change
    assert crowd() == [[0.1]]
    say(0.5, entrants[5:]), wait(5)
    assert crowd() == [[0.1], [0.9]]
    say(0.8, entrants), wait(5), wait(54)
    assert crowd() == [[0.1], [0.9]]
    wait(6)
    assert crowd() == [[0.1], [0.9], [0.8]]
    page = client_for().get("/t/cup/questions/1/")
    assert figures(page, "live-crowd") == {"6", "80%"} and page.context["over_time"]
    runs = Run.objects.count()
    wait()
    assert Run.objects.count() == runs


@pytest.mark.parametrize(
    ("rule", "while_open", "once_closed"),
    [("resolved", [], False), ("closed", [], True), ("answered", [0], True), ("always", [0, 1, 2], True)],
)
def test_each_rule_shows_it_when_it_says(wait, rule, while_open, once_closed):
    cup, question, entrants = answered(rule)
    readers, observer = [entrants[0].user, entrants[5].user, None], make_observer(cup)
    wait()
    assert crowd(observer) == crowd(host_of(cup)) == [[0.3]]
    assert [place for place, reader in enumerate(readers) if crowd(reader)] == while_open
    for path in "forecast/", "questions/1/", "crowd/":
        assert ("live-crowd" in says(client_for(readers[0]).get(f"/t/cup/{path}"))) == bool(while_open)
    wait(86_400)
    assert {bool(crowd(reader)) for reader in readers} == {once_closed}
    if once_closed:
        with refused("cannot_reopen"):
            reopen_questions(cup, [question.key], host=host_of(cup), closes_at=in_days(5))
    resolve(question, 1)
    assert all(crowd(reader) for reader in readers)


def test_a_private_questions_crowd_waits_for_publication_even_if_it_is_always_shown(wait):
    cup, question, entrants = answered("always", private=True)
    observer = make_observer(cup)
    wait(), wait(86_400)
    resolve(question, 1)
    assert (crowd(entrants[0].user), crowd(observer)) == (None, [[0.3]])
    assert client_for(observer).get(f"{API}questions/1/").json()["resolution"] is None
    publish(cup)
    assert crowd(entrants[0].user) == [[0.3]]


@pytest.mark.parametrize("change", ["four move", "three are disqualified"])
def test_a_resolved_question_has_one_crowd_which_is_the_one_at_its_cutoff(wait, change):
    cup, question, entrants = answered("always")
    wait()
    if change == "four move":
        for entrant in entrants[:4]:
            forecast(entrant, question, 0.95)
    else:
        for entrant in entrants[:3]:
            disqualify_entrant(entrant, host=host_of(cup), reason="One person")
    wait(), resolve(question, 1), wait()
    count, middle = (5, 95) if change == "four move" else (2, 45)
    page = client_for().get("/t/cup/questions/1/")
    assert "live-crowd" not in says(page)
    assert figures(page, "field") == {str(count), f"{middle}%"}
    assert crowd() == ([[0.3], [0.95]] if count == 5 else [[0.3]])
    assert crowd(host_of(cup))[-1] == [middle / 100]


def test_the_crowd_leaves_out_updates_from_after_the_cutoff_in_its_own_minute(wait):
    _, question, entrants = answered("always")
    wait(), wait(130 - timezone.now().second)
    known_at = timezone.now()
    wait(20)
    for entrant in entrants:
        forecast(entrant, question, 0.95)
    wait()
    assert crowd() == [[0.3], [0.95]]
    resolve(question, 1, known_at=known_at), wait()
    assert crowd() == [[0.3]]


def test_a_question_that_closed_with_four_answers_promises_no_crowd(wait):
    cup = make_tournament(mechanism="standard", crowd="always", closes_at=in_days(1))
    question = make_question(cup)
    for name in "ABCD":
        forecast(make_entrant(cup, name), question, 0.4)
    assert "crowd-awaited" in says(client_for().get("/t/cup/questions/1/"))
    wait(86_400)
    assert says(client_for().get("/t/cup/questions/1/")).keys() & {"crowd-awaited", "no-crowd"} == {
        "no-crowd"
    }


def test_a_choices_medians_add_up_and_a_distributions_is_a_curve(wait):
    cup = make_tournament(mechanism="peer_log", crowd="always")
    colour, spread = make_question(cup, shape=CHOICE), make_question(cup, shape=SPREAD)
    for place, shares in enumerate([(1, 0, 0), (1, 0, 0), (0, 1, 0), (0, 1, 0), (0, 0, 1)]):
        entrant = make_entrant(cup)
        forecast(entrant, colour, *shares)
        forecast(entrant, spread, 0.1, 10 * place, 0.9, 10 * place + 40)
    wait()
    assert crowd() == [[0.4, 0.4, 0.2]]
    assert figures(client_for().get("/t/cup/questions/2/"), "live-crowd") >= {"20", "40", "60"}


def test_a_crowd_that_only_hosts_have_seen_can_still_be_hidden_or_made_private(wait):
    cup = make_tournament(mechanism="standard", crowd="always")
    forecast(make_entrant(cup), question := make_question(cup), 0.4), wait()
    assert (crowd(host_of(cup)), crowd()) == ([[0.4]], [])
    update_question(question, host=host_of(cup), private=True)
    update_tournament(cup, host=host_of(cup), crowd="resolved", mechanism="womac")
    assert crowd() is None


@pytest.mark.parametrize("mechanism", ["womac", "blend", "elf", "ftrl"])
@pytest.mark.parametrize("rule", ["answered", "always"])
def test_a_mechanism_that_copying_wins_cannot_show_an_open_crowd(mechanism, rule):
    new = {"title": "Cup", "slug": "cup", "mechanism": mechanism, "crowd": rule}
    client = client_for(make_user(may_host=True))
    assert faults(submit(client, "/new/", new)) == {"crowd": ["crowd_can_be_copied"]}
    assert client.post("/api/v1/tournaments/", new, content_type="application/json").status_code == 400
    assert make_tournament(mechanism=mechanism, crowd="closed")


def test_a_crowd_that_has_been_shown_cannot_be_hidden_to_choose_such_a_mechanism(wait):
    cup, _, _ = answered("always")
    wait()
    with refused("crowd_shown"):
        update_tournament(cup, host=host_of(cup), crowd="resolved", mechanism="womac")


def test_an_observer_cannot_host_or_enter_even_once_removed_and_an_entrant_cannot_observe():
    cup = make_tournament(visibility="members", entry="approval")
    observer, host = make_observer(cup), host_of(cup)
    client = client_for(observer)
    assert client.get(API).json()["is_observer"] and "/t/cup/" in client.get("/").text
    with refused("is_observer"):
        take_role(create_invitation(cup, host=host, role="host"), observer)
    with refused("is_entrant"):
        make_observer(cup, make_entrant(cup).user)
    with refused("is_host"):
        make_observer(cup, host)
    [listed] = client_for(host).get(f"{API}observers/").json()["results"]
    assert client_for(host).delete(f"{API}observers/{listed['id']}/").status_code == 204
    assert client.get("/t/cup/").status_code == 404
    with refused("is_host"):
        join_tournament(cup, observer)
