"""After someone deletes their data, their name and address are nowhere, and nothing sends them."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.contrib.auth import get_user_model
from django.contrib.sessions.models import Session
from django.db import connection
from django.test import Client

from competitions.core.features import PERSONAL_DATA
from competitions.formats.questions.files.tournament import read_tournament
from competitions.formats.questions.imports import import_tournament
from competitions.jobs.worker import perform_run, sweep
from competitions.models import Entrant, Letter, Run
from competitions.notifications.mail.announcements import send_announcement
from competitions.notifications.mail.invitations import send_invitations
from competitions.notifications.webhooks.hooks import add_webhook
from competitions.people.entrants import approve_entrant, disqualify_entrant
from competitions.people.entry import join_tournament, take_role
from competitions.people.invitations import create_invitation
from competitions.people.names import rename_entry
from competitions.people.own_data import delete_own_data
from competitions.people.teams import join_team, renew_team_link
from competitions.tables.source import Source
from tests import publishing
from tests.factories import (
    PASSWORD,
    as_bot,
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_tournament,
    make_user,
    played_tournament,
    resolve_all,
    verified,
    work,
)

pytestmark = pytest.mark.django_db


@pytest.fixture
def zelda(settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"DELETE_ACCOUNTS": True}
    return verified(make_user("Zelda Fitz", email="zelda@example.org"))


def tables_naming_zelda():
    def cells(model):
        if model is Session:
            return [each.get_decoded() for each in Session.objects.all()]
        rows = model._base_manager.values_list()
        return [bytes(cell) if isinstance(cell, memoryview) else cell for row in rows for cell in row]

    return {model.__name__ for model in apps.get_models() if "zelda" in str(cells(model)).lower()}


def refers_to(model):
    return {field.related_model for field in [*model._meta.fields, *model._meta.many_to_many]}


def test_every_model_that_refers_to_a_person_is_in_one_features_part():
    ours = list(apps.get_app_config("competitions").get_models())
    of_entries = {Entrant}
    while more := {model for model in ours if refers_to(model) & of_entries} - of_entries:
        of_entries |= more
    personal = of_entries | {model for model in ours if get_user_model() in refers_to(model)}
    listed = [model for part in PERSONAL_DATA for model in part.models]
    assert sorted(model.__name__ for model in listed) == sorted(model.__name__ for model in personal)


def test_a_run_forgets_a_person_whose_account_stays(settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"DELETE_ACCOUNTS": False}
    run = Run.objects.create(kind=Run.Kind.IMPORT, user=make_user())
    delete_own_data(run.user)
    assert Run.objects.get().user is None


def test_a_message_that_waits_is_sent_without_the_name(zelda, receiver, set_clock):
    cup, questions, _ = played_tournament(prizes=[500])
    entrant = join_tournament(cup, zelda)
    for question, chance in zip(questions, (1, 0, 1, 1), strict=True):
        forecast(entrant, question, chance)
    add_webhook(cup, receiver.url, ["board.updated", "result.published"], host=host_of(cup))
    resolve_all(questions)
    publishing.publish(cup)
    receiver.status = 503
    sweep()
    work()
    assert b"Zelda Fitz" in receiver.take()[0].body
    delete_own_data(zelda)
    assert tables_naming_zelda() == set()
    receiver.status = 200
    set_clock(in_days(0.1))
    sweep()
    work()
    board, result = (each.json["data"] for each in receiver.take())
    assert "Anonymous 5" in [row["forecaster"] for row in board["leaders"]]
    assert result["places"][0].keys() == {"place", "forecaster", "cents"}


def test_upgrading_takes_the_names_out_of_stored_messages(zelda, receiver):
    cup = make_tournament()
    join_tournament(cup, zelda)
    places = [{"place": 1, "forecaster": name, "cents": 0} for name in ("Zelda Fitz", "Zelda, since erased")]
    webhook = add_webhook(cup, receiver.url, ["result.published"], host=host_of(cup))
    webhook.messages.create(event="result.published", data={"places": places})
    migration = import_module("competitions.migrations.0017_ordered_webhooks")
    models_then = {"Delivery": webhook.messages.model, "Entrant": cup.entrants.model}
    apps_then = SimpleNamespace(get_model=lambda _, name: models_then[name])
    migration.number_entrants(apps_then, SimpleNamespace(connection=connection))
    assert "WebhookMessage" not in tables_naming_zelda()
    sweep()
    work()
    sent = receiver.received[0].json["data"]["places"]
    assert [row["forecaster"] for row in sent] == ["Zelda Fitz", "Anonymous"]


def test_no_table_keeps_the_name_or_the_address(zelda, smtp):
    cup = make_tournament()
    own, bot = join_tournament(cup, zelda), join_tournament(cup, as_bot(zelda, "Zelda’s owl"))
    rival = make_entrant(cup, "Ben")
    disqualify_entrant(own, host=host_of(cup), reason="Zelda Fitz (zelda@example.org) was late")
    disqualify_entrant(rival, host=host_of(cup), reason=f"He copied {bot.name}")
    approve_entrant(own, host=host_of(cup), reason="zelda fitz explained")

    teams = make_tournament("teams", team_size=2)
    join_tournament(teams, zelda)
    join_team(teams, verified(make_user("Cy")), renew_team_link(teams, zelda).team_token)
    send_announcement(teams, "Party", "On Friday", host=host_of(teams))
    perform_run(teams.runs.get(kind=Run.Kind.MAIL).pk)  # which writes the letters

    hosted = make_tournament("hosted")
    take_role(create_invitation(hosted, host=host_of(hosted), role="host"), zelda)
    send_invitations(create_invitation(hosted, host=zelda), ["di@example.org"], host=zelda)

    forecasts = Source(
        "forecasts.csv", b"forecaster,email,question,probability\nZelda F,Zelda@example.org,a,0.5"
    )
    import_tournament("old", read_tournament(forecasts, Source("questions.csv", b"question,outcome\na,yes")))
    assert Client().post("/accounts/login/", {"login": zelda.email, "password": PASSWORD}).status_code == 302
    assert {"AuditEntry", "Entrant", "Letter", "Session"} <= tables_naming_zelda()

    assert client_for(zelda).post("/account/delete/", {"confirmation": "delete"}).status_code == 302
    assert tables_naming_zelda() == set()
    rival.refresh_from_db()
    assert rival.reason == f"He copied Anonymous {bot.number}"
    assert sorted(letter.body.splitlines()[0][:14] for letter in Letter.objects.all()) == [
        "A host invites",
        "Hello Cy,",
    ]


@pytest.mark.parametrize(
    ("name", "founded", "afterwards"),
    [
        ("The Owls", True, "The Owls"),
        ("Zelda Fitzgeralds", True, "Zelda Fitzgeralds"),
        ("Cy and Zelda Fitz", False, "Team 1"),
    ],
)
def test_a_team_keeps_its_name_unless_that_names_the_one_who_is_erased(zelda, name, founded, afterwards):
    cup = make_tournament(team_size=2)
    founder, mate = (zelda, make_user("Cy"))[:: 1 if founded else -1]
    team = join_tournament(cup, founder)
    join_team(cup, mate, renew_team_link(cup, founder).team_token)
    rename_entry(team, name)
    delete_own_data(zelda)
    assert cup.entrants.get().name == afterwards


def test_another_entrant_whose_name_contains_the_erased_one_keeps_it_in_reasons():
    cup = make_tournament()
    sam, other = make_entrant(cup, "Sam"), make_entrant(cup, "Sam Lee")
    disqualify_entrant(other, host=host_of(cup), reason="Sam Lee copied Sam")
    delete_own_data(sam.user)
    other.refresh_from_db()
    assert other.reason == "Sam Lee copied Anonymous 1"
    assert cup.audit_log.filter(reason=other.reason).exists()
