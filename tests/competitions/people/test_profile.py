from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from threading import Barrier

import pytest
from django.apps import apps
from django.contrib.auth import get_user, get_user_model
from django.core import serializers
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from competitions.core.errors import Conflict, Forbidden, Invalid
from competitions.formats.questions.forecasts.taking import Answer, take_forecasts
from competitions.models import ApiToken, Entrant, Forecast, Host, IdempotencyKey, Profile, Tournament
from competitions.notifications.mail.invitations import send_invitations
from competitions.people.entrants import approve_entrant, disqualify_entrant
from competitions.people.entry import join_tournament, take_role
from competitions.people.invitations import create_invitation
from competitions.people.names import rename_entry
from competitions.people.own_data import delete_own_data
from competitions.people.profiles import update_profile
from competitions.people.tokens import create_token
from competitions.tournaments.uploads import keep_upload
from tests import factories as make
from tests.competitions.notifications.mail.conftest import host_project_settings  # noqa: F401
from tests.factories import client_for, host_of, make_entrant, make_question, make_tournament, make_user

DELETE = "/account/delete/"
CONFIRMED = {"confirmation": " Delete "}


def add_cohost(cup):
    cohost = make_user()
    take_role(create_invitation(cup, host=host_of(cup), role="host"), cohost)
    return cohost


def test_the_profile_page_sets_the_display_name_and_the_zone(smtp):
    entrant = make_entrant(make_tournament(), "Ada")
    client = client_for(entrant.user)
    assert client.post("/account/", {"name": "<Ada> L", "timezone": "Asia/Tokyo"}).status_code == 302
    profile = Profile.objects.get(user=entrant.user)
    assert (profile.name, profile.timezone, profile.wants_notices) == ("<Ada> L", "Asia/Tokyo", False)
    assert Entrant.objects.get().name == "Ada"
    assert "<Ada>" not in client.get("/account/").text


def test_saving_while_the_site_has_no_mail_is_not_an_opt_out():
    user = make_user()
    assert client_for(user).post("/account/", {"name": "Ada"}).status_code == 302
    assert Profile.objects.get().wants_notices


@pytest.mark.parametrize("bad", [{"name": "a@b"}, {"name": ""}, {"timezone": "../../etc"}])
def test_a_bad_value_saves_nothing(bad):
    user, values = make_user("Ada"), {"name": "Ben", "timezone": "UTC"} | bad
    assert list(client_for(user).post("/account/", values).context["form"].errors) == list(bad)
    with pytest.raises(Invalid):
        update_profile(user, **values)
    assert Profile.objects.values_list("name", "timezone").get() == ("Ada", "")


@pytest.mark.parametrize("path", ["/account/", "/account/data.json", DELETE])
def test_visitors_are_asked_to_sign_in(client, path):
    assert client.get(path).url == f"/accounts/login/?next={path}"


def test_the_download_has_every_forecast_and_ignores_private_resolutions():
    cup = make_tournament()
    private = make_question(cup, private=True)
    choice, numeric = make_question(cup, shape=make.CHOICE), make_question(cup, shape=make.NUMERIC)
    ada, ben = make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    make.forecast(ada, private, 0.25, note="A hunch")
    make.forecast(ada, private, 0.75)
    make.forecast(ada, choice, 0.5, 0.3, 0.2)
    make.forecast(ada, numeric, -10)
    client = client_for(ada.user)
    before = client.get("/account/data.json")

    [entry] = before.json()["entries"]
    first, second, third, fourth = entry["forecasts"]
    assert (first["probability"], first["note"], second["probability"]) == ("0.25", "A hunch", "0.75")
    assert (third["probabilities"], fourth["value"]) == ({"Red": "0.5", "Green": "0.3", "Blue": "0.2"}, "-10")
    assert before.json()["profile"]["email"] == ada.user.email

    make.forecast(ben, private, 0.1)
    make.resolve(private, 1, known_at=Forecast.objects.order_by("id")[1].made_at)
    assert client.get("/account/data.json").content == before.content


def test_the_download_has_a_reason_for_disqualifying_and_none_for_reinstating():
    ada = make_entrant(make_tournament(), "Ada")
    client, host = client_for(ada.user), host_of(ada.tournament)
    disqualify_entrant(ada, host=host, reason="Late")
    assert client.get("/account/data.json").json()["entries"][0]["reason"] == "Late"
    approve_entrant(ada, host=host, reason="Her father rang")
    assert "father" not in client.get("/account/data.json").text


@pytest.mark.parametrize("way", ["standalone", "host project", "host project deletes the user"])
def test_deleting_anonymises_and_leaves_the_boards_whole(smtp, settings, way):
    settings.BRIERPATCH = settings.BRIERPATCH | {"DELETE_ACCOUNTS": way == "standalone"}
    cup, questions, entrants = make.played_tournament()
    user = make_user("Zelda", email="zelda@example.org")
    zelda = join_tournament(cup, user)
    Entrant.objects.filter(pk=zelda.pk).update(email="zelda@work.example.org", reason="Zelda asked")
    answers = [Answer.to(question, [Decimal("0.6")], "Zelda’s hunch") for question in questions]
    take_forecasts(cup, zelda, [each.key for each in answers], lambda _: answers, idempotency_key="zelda-1")
    make.forecast(entrants[0], questions[0], 0.9, note="Ada’s note")
    create_token(user, "Zelda’s bot")
    keep_upload(cup, user, "forecasts", SimpleUploadedFile("zelda.csv", b"id,pred"))
    send_invitations(create_invitation(cup, host=host_of(cup)), [user.email], host=host_of(cup))
    rename_entry(entrants[1], "Anonymous 5")
    make.resolve_all(questions)
    board, forecasts = make.board_rows(cup), Forecast.objects.count()

    client = client_for(user)
    if way == "host project deletes the user":
        get_user_model().objects.filter(pk=user.pk).delete()
    else:
        assert client.post(DELETE, CONFIRMED).url == "/"

    rows = [row for model in apps.get_app_config("competitions").get_models() for row in model.objects.all()]
    assert "zelda" not in serializers.serialize("json", rows).lower()
    assert not ApiToken.objects.exists() and not IdempotencyKey.objects.exists()
    assert make.board_rows(cup) == [
        (name.replace("Zelda", "Anonymous 5 (5)"), *rest) for name, *rest in board
    ]
    assert Forecast.objects.count() == forecasts
    assert Forecast.objects.exclude(note="").get().note == "Ada’s note"
    assert Entrant.objects.values_list("user", "claimable").get(pk=zelda.pk) == (None, False)
    kept = way == "host project"
    assert get_user_model().objects.filter(pk=user.pk).exists() == get_user(client).is_authenticated == kept


def test_deleting_needs_the_word():
    client = client_for(make_user())
    assert client.get(DELETE, CONFIRMED).status_code == 200
    assert client.post(DELETE, {"confirmation": "yes"}).status_code == 200
    assert Profile.objects.exists()


def test_an_only_host_must_first_hand_over_or_publish():
    cup = make_tournament()
    host = host_of(cup)
    assert "only host of “The Cup”" in client_for(host).post(DELETE, CONFIRMED).text
    cohost = add_cohost(cup)
    delete_own_data(host)
    with pytest.raises(Forbidden):
        join_tournament(cup, host, name="Back again")
    with pytest.raises(Conflict):
        delete_own_data(cohost)
    Tournament.objects.update(published_at=make.in_days(0))
    delete_own_data(cohost)
    assert not Host.objects.filter(active=True).exists()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("role", ["host", "administrator"])
def test_of_the_last_two_leaving_at_once_one_stays(settings, role):
    settings.BRIERPATCH = settings.BRIERPATCH | {"DELETE_ACCOUNTS": True}
    if role == "host":
        cup = make_tournament()
        users = [host_of(cup), add_cohost(cup)]
    else:
        users = [make_user(is_superuser=True), make_user(is_superuser=True)]
    together = Barrier(2)

    def leave(user):
        together.wait(30)
        try:
            return delete_own_data(user)
        except Conflict as refusal:
            return refusal.message
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        [message] = filter(None, pool.map(leave, users))
    assert f"only {role}" in message
    assert get_user_model().objects.count() == 1
