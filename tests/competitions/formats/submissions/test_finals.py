"""One to five finals."""

import pytest

from competitions.formats.submissions.finals import finals_of
from competitions.formats.submissions.submissions import choose_final
from tests.factories import client_for, make_entrant

from .worlds import API, make_test_set, pass_deadline, send

pytestmark = pytest.mark.django_db


def entrant_with_four(finals):
    """By public score they go 2, 3, 1, 4, and by private score 4, 1, 3, 2."""
    ada = make_entrant(make_test_set(mechanism="standard", finals=finals), "Ada")
    for public, private in (0.7, 0.8), (0.9, 0.6), (0.8, 0.7), (0.6, 0.9):
        send(ada, public, 0, private, 0)
    return ada


def numbers(entrant):
    return [each.number for each in finals_of(entrant)]


def test_the_best_public_scores_fill_the_places_that_are_not_chosen(set_clock):
    ada = entrant_with_four(finals=2)
    client = client_for(ada.user)
    assert numbers(ada) == [2, 3]
    assert client.put(API + "submissions/4/final/").json()["chosen"] and numbers(ada) == [2, 4]
    client.put(API + "submissions/1/final/")
    assert client.put(API + "submissions/1/final/").status_code == 200
    full = client.put(API + "submissions/3/final/")
    assert (full.status_code, full.json()["code"], numbers(ada)) == (409, "finals_full", [1, 4])
    for _ in range(2):
        assert client.delete(API + "submissions/1/final/").json()["final"] is False
    listed = client.get(API + "submissions/").json()["results"]
    assert [(each["number"], each["chosen"]) for each in listed if each["final"]] == [(4, True), (2, False)]
    pass_deadline(ada.tournament, set_clock)
    assert client.delete(API + "submissions/4/final/").json()["code"] == "closed"


def test_unchoosing_the_one_final_brings_no_earlier_choice_back():
    ada = entrant_with_four(finals=1)
    for number in (1, 4):
        choose_final(ada.tournament, ada, number, by=ada.user)
    client = client_for(ada.user)
    assert numbers(ada) == [4]
    assert "Unchoose" in client.get("/t/cup/submit/").text
    page = client.post("/t/cup/submit/4/final/undo/", follow=True).text
    assert numbers(ada) == [2] and "no longer chosen" in page and "Unchoose" not in page
