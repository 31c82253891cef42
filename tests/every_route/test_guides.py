"""A guide prints in bold what its reader should look for on a page."""

import re

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from competitions.models import Tournament
from competitions.people.entry import join_tournament
from config.accounts.first_host import first_host_path
from tests.factories import client_for, in_days, make_entrant, make_question, make_tournament, resolve, work
from tests.pages import soup_of, submit
from tests.publishing import publish, review
from tests.test_manual import GUIDES, prose

from .world import TEST_SET, build_world, resolve_public, trial

pytestmark = pytest.mark.django_db


def labels(response):
    """Each piece of text on a page, on one line and in lower case."""
    if not response.get("Content-Type", "").startswith("text/html"):
        return set()
    texts = BeautifulSoup(response.getvalue(), "html.parser").stripped_strings
    return {" ".join(text.lower().split()) for text in texts}


def labels_on_every_page(world):
    found = set()
    for role in ("administrator", "entrant"):
        client = world.client(role)
        for visit in world.visits():
            if not visit.name.startswith("api"):
                found |= labels(trial(client, "get", visit.path))
    return found


def labels_of_other_states(world):
    """Pages that the world never shows: an import's preview, a new test set, a bot's entry, a result."""
    client, host = world.client("host"), world.people["host"]
    forecasts = SimpleUploadedFile("forecasts.csv", b"Email,Name,Rain?\na@example.org,Ada,90%\n")
    preview = client.post("/import/", {"forecasts": forecasts}).url
    found = labels(client.get(preview)) | labels(client.get("/"))
    progress = submit(client, preview, {"title": "Old", "slug": "old"}).redirect_chain[0][0]
    work()
    found |= labels(client.get(progress))
    old = Tournament.objects.get(slug="old")
    resolve(old.questions.get(), 1)
    found |= labels(client.get("/t/old/host/"))
    review(old)
    found |= labels(client.get("/t/old/host/publish/"))
    publish(old)
    make_tournament("new", host=host, format=TEST_SET, closes_at=in_days(1))
    make_question(fresh := make_tournament("fresh", host=host))
    for path in ("/t/old/host/mail/", "/t/new/host/test-set/", "/t/fresh/host/questions/1/"):
        found |= labels(client.get(path))
    found |= labels(client_for(make_entrant(fresh, "Newcomer").user).get("/account/record/"))
    ada = world.people["entrant"]
    ada.brierpatch_bot = ada.brierpatch_bots.get()  # as the bot's token would set it
    join_tournament(make_tournament("bots", host=host), ada)
    return found | labels(world.client("entrant").get(reverse("competitions:bots")))


def labels_of_a_live_round(world):
    host = world.people["host"]
    make_question(make_tournament("room", host=host, mechanism="standard", walk_ins=True), draft=True)
    client, found = world.client("host"), set()
    for pressed in {}, {}, {"outcome": "yes"}, {}, {}, {}:
        found |= labels(page := client.get("/t/room/present/"))
        client.post("/t/room/present/", {"at": soup_of(page).main["data-at"], **pressed})
    return found


def test_whatever_a_guide_says_to_choose_is_on_the_site(smtp):
    found = labels(client_for().get(first_host_path()))
    world = build_world()
    resolve_public(world)
    found |= labels_on_every_page(world) | labels_of_other_states(world) | labels_of_a_live_round(world)
    wanted = {
        " ".join(name.lower().split())
        for page in GUIDES
        for name in re.findall(r"\*\*(.+?)\*\*", prose(page), re.DOTALL)
        if page.stem != "plugin"
    }
    assert len(wanted) > 40
    missing = [name for name in wanted if not any(label.startswith(name) for label in found)]
    assert not missing, "; ".join(missing)
