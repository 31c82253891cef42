import pytest

from competitions.formats.questions.writing import update_question
from competitions.models import Tournament
from competitions.tournaments.settings import update_tournament
from tests.competitions.api.calls import Caller, T
from tests.factories import (
    NUMERIC,
    SPREAD,
    client_for,
    host_of,
    make_question,
    make_tournament,
    played_tournament,
    refused,
    resolve,
)
from tests.pages import faults, previewed, submit

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("option", ["k", "eta", "learner", "lotteries", "rule", "regulariser"])
def test_an_option_newer_than_a_locked_tournament_does_not_stop_its_settings_saving(option):
    tournament, questions, _ = played_tournament(options={"min_coverage": 0})
    resolve(questions[0], 1)
    older = {name: value for name, value in tournament.options.items() if name != option}
    Tournament.objects.update(options=older)
    submit(client_for(host_of(tournament)), "/t/cup/host/settings/", {"title": "Renamed"})
    assert Tournament.objects.get().title == "Renamed"
    Caller(host_of(tournament)).ok("PATCH", T, {"options": older})
    assert Tournament.objects.get().options == older and not tournament.amendments.exists()


def test_two_addresses_cannot_differ_only_in_letter_case():
    make_tournament("office")
    with refused("slug_taken"):
        make_tournament("Office")


def test_peer_log_takes_no_question_that_it_would_never_score_by_any_door():
    cup = make_tournament(mechanism="peer_log")
    question, host = make_question(cup), client_for(host_of(cup))
    make_question(cup, shape=SPREAD)
    asked = {"title": "How many?", "kind": "numeric", "lower": 0, "upper": 10}
    assert faults(submit(host, "/t/cup/host/questions/new/", asked)) == {"kind": ["unsupported_kind"]}
    answer = host.post("/api/v1/tournaments/cup/questions/", asked, content_type="application/json")
    assert answer.json()["code"] == "unsupported_kind"
    assert previewed(host, "/t/cup/host/questions/add-file/", "question,lower,upper\nmany,0,10").context[
        "refused"
    ]
    with refused("unsupported_kind"):
        update_question(question, host=host_of(cup), shape=NUMERIC)


def test_peer_log_cannot_be_chosen_over_such_a_question_but_one_that_is_there_can_be_edited():
    cup = make_tournament()
    question = make_question(cup, shape=NUMERIC)
    with refused("unsupported_kind"):
        update_tournament(cup, host=host_of(cup), mechanism="peer_log")
    Tournament.objects.update(mechanism="peer_log")  # as earlier releases allowed
    update_question(question, host=host_of(cup), title="Reworded")
