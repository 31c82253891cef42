"""Each entry's own name, and finding it."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from competitions.core.search import matches
from competitions.models import Entrant
from competitions.people.entry import join_tournament
from competitions.people.invitations import create_invitation
from competitions.people.names import rename_entry
from competitions.people.own_data import delete_own_data
from tests import publishing
from tests.factories import (
    client_for,
    host_of,
    make_entrant,
    make_tournament,
    played_tournament,
    refused,
    resolve_all,
)
from tests.pages import soup_of, submit

pytestmark = pytest.mark.django_db

API = "/api/v1/tournaments/cup/"


def patch(client, path, **body):
    return client.patch(path, body, content_type="application/json")


def names_of(user):
    return list(Entrant.objects.filter(user=user).order_by("id").values_list("name", flat=True))


def test_a_new_display_name_leaves_entries_and_published_results_alone():
    cup, questions, [ada, *_] = played_tournament(mechanism="standard")
    join_tournament(make_tournament("other"), ada.user, name="Oracle")
    resolve_all(questions)
    publishing.publish(cup)
    client = client_for(ada.user)
    submit(client, "/account/", {"name": "Augusta King"})
    assert patch(client, "/api/v1/me/", name="Lady Lovelace").json()["name"] == "Lady Lovelace"
    assert names_of(ada.user) == ["Ada", "Oracle"]
    assert "Ada" in soup_of(client_for().get("/t/cup/result/")).select_one(".occasion h2").text


def test_one_entry_is_renamed_on_purpose_by_page_or_api():
    cup = make_tournament()
    ada, _ = make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    join_tournament(make_tournament("other"), ada.user, name="Oracle")
    client = client_for(ada.user)
    address = soup_of(client.get("/account/")).select("#entries a")[1]["href"]
    assert list(submit(client, address, {"name": "a@b"}).context["form"].errors) == ["name"]
    submit(client, address, {"name": "Augusta"})
    assert names_of(ada.user) == ["Augusta", "Oracle"]
    assert patch(client, API + "me/", name="ben").json()["name"] == "ben (1)"
    assert patch(client, API + "me/", name="a@b").status_code == 400
    assert names_of(ada.user) == ["ben (1)", "Oracle"]
    assert client.get("/api/v1/me/").json()["name"] == "Ada"


def test_a_rename_that_loses_a_race_with_deletion_leaves_the_entry_anonymous():
    ada = make_entrant(make_tournament(), "Ada")
    delete_own_data(Entrant.objects.get().user)
    with refused("not_an_entrant"):
        rename_entry(ada, "Augusta")
    assert Entrant.objects.get().name == "Anonymous 1"


def test_one_who_is_invited_while_waiting_gets_the_name_that_they_then_give():
    cup = make_tournament(entry="approval")
    ada = make_entrant(cup, "Ada")
    link = create_invitation(cup, host=host_of(cup)).get_absolute_url()
    submit(client_for(ada.user), link, {"name": "Oracle"})
    assert Entrant.objects.values_list("name", "status").get() == ("Oracle", "active")


@pytest.mark.parametrize(
    ("search", "text", "found"),
    [
        ("muller", "Jo MÜLLER", True),
        ("Müller", "Muller", True),
        ("müller", "Mu\u0308ller", True),
        ("soren lukasz", "Søren  Łukasz", True),
        ("strasse", "Straße", True),
        ("o'neil", "O’Neil", True),
        ("miller", "Müller", False),
        ("かき", "がき", False),
    ],
)
def test_a_search_ignores_accents_and_case(search, text, found):
    assert matches(search, "Another field", text) == found


def test_namesakes_but_for_an_accent_are_distinct_and_found_together():
    cup, questions, entrants = played_tournament()
    for entrant, name in zip(entrants, ["Müller", "Muller", "MÜLLER"], strict=False):
        rename_entry(entrant, name)
    resolve_all(questions)
    host, names = client_for(host_of(cup)), {"Müller", "Muller", "MÜLLER (3)"}
    for search in ("muller", "Müller"):
        for path in ("/t/cup/leaderboard/", "/t/cup/host/entrants/"):
            assert {
                link.text for link in soup_of(host.get(path, {"q": search})).select("tbody th a")
            } == names
        for path in ("leaderboard/", "entrants/"):
            assert host.get(API + path, {"search": search}).json()["count"] == 3


def test_names_stored_with_their_accents_are_found_after_the_upgrade():
    cup = make_tournament()
    make_entrant(cup, "Müller")
    Entrant.objects.update(folded_name="müller")
    migration = import_module("competitions.migrations.0004_claim_links_and_search")
    migration.drop_accents(apps, SimpleNamespace(connection=connection))
    assert client_for(host_of(cup)).get(API + "entrants/", {"search": "muller"}).json()["count"] == 1
