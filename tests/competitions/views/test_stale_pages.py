"""A host who acts on a page that a co-host has outdated replaces nothing until they have been told."""

from urllib.parse import urljoin

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from competitions.formats.questions.writing import update_question
from competitions.models import Entrant
from competitions.people.claims import issue_claim_link
from competitions.people.entrants import disqualify_entrant, remove_entrant
from competitions.publishing.corrections import withdraw_correction
from competitions.publishing.reviews import keep_group
from competitions.sharing.logos import set_logo
from competitions.tournaments.settings import update_tournament
from tests import publishing
from tests.competitions.publishing.worlds import ended, with_copies
from tests.factories import (
    NUMERIC,
    client_for,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    picture,
    resolve,
)
from tests.pages import faults, form_values, notices, soup_of, values_of

pytestmark = pytest.mark.django_db

CONSOLE = "/t/cup/host/"


class Tab:
    """A host's page, which stays as it was until one of its forms is sent."""

    def __init__(self, tournament, path):
        self.client, self.path = client_for(host_of(tournament)), CONSOLE + path
        self.page = self.client.get(self.path)

    def press(self, label, **typed):
        button = next(each for each in soup_of(self.page).select("form button") if label in each.text)
        form = button.find_parent("form")
        named = {button["name"]: button.get("value", "")} if button.get("name") else {}
        action = urljoin(self.path, form.get("action", ""))
        self.page = self.client.post(action, values_of(form) | named | typed, follow=True)
        self.path = self.page.request["PATH_INFO"]

    def is_refused(self, label, **typed):
        self.press(label, **typed)
        return bool(notices(self.page, "alert"))


def ending(question):
    question.refresh_from_db()
    return str(question.resolution)


@pytest.mark.parametrize(
    ("button", "typed", "then"),
    [
        ("Annul", {"reason": "Vague"}, "Annulled"),
        ("Undo", {}, "None"),
        ("Resolve", {"outcome": "yes"}, "Yes"),
    ],
)
def test_no_act_on_a_question_replaces_a_resolution_that_its_page_did_not_show(button, typed, then):
    question = make_question(make_tournament())
    resolve(question, 1)
    tab = Tab(question.tournament, "questions/1/resolve/")
    resolve(question, 0)
    assert tab.is_refused(button, **typed) and ending(question) == "No"
    assert not tab.is_refused(button) and ending(question) == then  # with what they had typed


@pytest.mark.parametrize(
    ("page", "button", "typed"), [("resolve/", "Resolve", {"outcome": "yes"}), ("", "Delete", {})]
)
def test_a_question_that_was_reworded_is_not_resolved_or_deleted_unread(page, button, typed):
    cup = make_tournament()
    question = make_question(cup, title="Will it rain?")
    tab = Tab(cup, f"questions/1/{page}")
    update_question(question, host=host_of(cup), title="Will it stay dry?")
    assert tab.is_refused(button, **typed) and ending(question) == "None"


def test_an_edit_asks_before_it_overwrites_the_same_field_and_merges_with_any_other():
    cup = make_tournament()
    question = make_question(cup, shape=NUMERIC, description="One\nTwo", closes_at=in_days(3))
    same, other, bounds = (Tab(cup, "questions/1/") for _ in range(3))
    update_question(question, host=host_of(cup), title="Theirs")
    assert not other.is_refused("Save", description="New", closes_at="2199-01-01T09:00", lower="0")
    assert same.is_refused("Save", title="Mine") and faults(same.page) == {"title": ["changed"]}
    assert bounds.is_refused("Save", upper="200") and faults(bounds.page) == {"lower": ["changed"]}
    assert not same.is_refused("Save")
    question.refresh_from_db()
    assert (question.title, question.description, question.lower) == ("Mine", "New", "0")


def test_so_do_the_settings():
    cup = make_tournament(closes_at=in_days(3), prizes=[100, 50])
    same, other = Tab(cup, "settings/"), Tab(cup, "settings/")
    update_tournament(cup, host=host_of(cup), description="Theirs")
    typed = {"prizes": "5", "closes_at": "2199-01-01T09:00", "bots_can_win": "on", "mechanism": "standard"}
    assert not other.is_refused("Save", **typed)
    assert same.is_refused("Save", description="Mine") and faults(same.page) == {"description": ["changed"]}
    assert not same.is_refused("Save")
    cup.refresh_from_db()
    assert (cup.description, cup.prizes) == ("Mine", [500])


def test_so_do_the_colour_and_the_logo():
    cup = make_tournament()
    colour = Tab(cup, "share/")
    update_tournament(cup, host=host_of(cup), accent="#aa0000")
    assert colour.is_refused("Save", accent="#0000aa")
    logo = Tab(cup, "share/")
    set_logo(cup, picture(), host=host_of(cup))
    assert logo.is_refused("Save", logo=SimpleUploadedFile("logo.png", picture((50, 50), "PNG")))


def test_approve_does_not_reinstate_one_whom_a_cohost_has_turned_away():
    cup = make_tournament(entry="approval")
    ada, tab = make_entrant(cup, "Ada"), Tab(cup, "entrants/")
    remove_entrant(ada, host=host_of(cup), reason="Not in this class")
    assert tab.is_refused("Approve") and cup.entrants.get().status == "removed"


def test_a_decision_does_not_replace_a_cohosts():
    cup = make_tournament()
    ada, tab = make_entrant(cup, "Ada"), Tab(cup, "entrants/1/")
    disqualify_entrant(ada, host=host_of(cup), reason="Two accounts")
    assert tab.is_refused("Save the decision", decision="remove", reason="Left")
    assert cup.entrants.get().reason == "Two accounts"
    assert not tab.is_refused("Save the decision") and cup.entrants.get().reason == "Left"


@pytest.mark.parametrize(("page", "button"), [("entrants/", "Make new links"), ("entrants/1/", "claim link")])
def test_a_claim_link_that_a_cohost_has_just_made_is_not_ended_unasked(page, button):
    cup = make_tournament()
    imported, tab = (
        Entrant.objects.create(tournament=cup, number=1, name="Ada", claimable=True),
        Tab(cup, page),
    )
    link = issue_claim_link(imported, host=host_of(cup))
    tab.press(button)
    assert client_for().get(link).status_code == 200


def test_look_alikes_whom_a_cohost_has_kept_are_not_disqualified_unasked():
    cup, _, _ = with_copies()
    groups, tab = publishing.review(cup).groups, Tab(cup, "publish/")
    keep_group(cup, groups[0].key, host=host_of(cup))
    assert tab.is_refused("Save the decision", decision="disqualify", reason="Copies")
    assert not cup.entrants.exclude(status="active").exists()


def test_a_host_seals_publishes_and_withdraws_only_what_their_page_showed():
    cup, questions, _ = ended()
    publishing.review(cup)
    tab = Tab(cup, "publish/")
    resolve(questions[0], 0), publishing.review(cup)
    assert tab.is_refused("Seal the tournament")

    publishing.seal(cup)
    tab = Tab(cup, "publish/")
    publishing.reopen(cup), resolve(questions[0], 1), publishing.seal(cup)
    assert tab.is_refused("Publish the result")

    publishing.reopen(cup)
    tab = Tab(cup, "publish/")
    withdraw_correction(cup, host=host_of(cup)), publishing.reopen(cup, "Another mistake")
    assert tab.is_refused("Withdraw") and not tab.is_refused("Withdraw")


@pytest.mark.parametrize(
    ("typed", "source"),
    [
        ({"outcome": "no"}, ""),
        ({"outcome": "no", "source": "It stayed dry"}, "It stayed dry"),
        ({}, "It rained"),
    ],
)
def test_a_new_outcome_does_not_keep_the_old_ones_source(typed, source):
    question = make_question(make_tournament())
    resolve(question, 1, source="It rained")
    Tab(question.tournament, "questions/1/resolve/").press("Resolve", **typed)
    question.refresh_from_db()
    assert question.resolution.source == source


def test_resolving_returns_to_the_page_and_the_search_that_it_was_started_from():
    cup = make_tournament()
    for _ in range(51):
        make_question(cup)
    host = client_for(host_of(cup))
    path = soup_of(host.get(CONSOLE + "?q=Question&page=2")).select_one(".list a.button")["href"]
    back = host.post(path, form_values(host.get(path)) | {"outcome": "yes"}, follow=True)
    assert (back.context["page"].number, back.context["search"]) == (2, "Question")
