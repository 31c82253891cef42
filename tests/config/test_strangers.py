"""Mail to an address that anyone could have typed."""

from datetime import timedelta
from hashlib import sha256

import pytest
from django.contrib.auth import get_user, get_user_model
from django.contrib.auth.hashers import make_password
from django.test import Client
from django.utils import timezone

from competitions.models import Letter
from competitions.people.addresses import digest_of, opt_out_path
from tests.factories import PASSWORD, make_user, verified
from tests.pages import faults, says
from tests.smtp import paths_in

from .providers import ADDRESS
from .test_account_mail import delivered
from .test_openid import upgrade
from .test_other_ways_in import CODE, CONFIRM, by_code

pytestmark = pytest.mark.django_db
SIGN_UP = "/accounts/signup/"


def ask(path, address, client=None, **options):
    return (client or Client()).post(
        path, {"email": address, "name": "Ada", "password1": PASSWORD}, **options
    )


def test_asking_for_a_code_makes_no_account(smtp):
    ask(CODE, ADDRESS)
    assert len(delivered(smtp)) == 1 and not get_user_model().objects.exists()


@pytest.mark.parametrize("path", [CODE, SIGN_UP])
def test_a_stranger_who_has_opted_out_gets_nothing_until_they_allow_it(smtp, client, path):
    stop = opt_out_path("address", digest_of(ADDRESS))
    client.post(stop)
    assert says(ask(path, ADDRESS.upper(), follow=True)) == says(ask(path, "ben@example.edu", follow=True))
    [message] = delivered(smtp)
    assert message["To"] == "ben@example.edu" and paths_in(message)[-1] in message["List-Unsubscribe"]
    assert "allowed" in says(client.post(stop, {"allow": "yes"}))
    assert get_user(by_code(smtp)).email == ADDRESS


def test_a_member_who_wants_no_invitations_still_gets_a_code(smtp, client):
    member = verified(make_user(email=ADDRESS))
    client.post(opt_out_path("address", digest_of(ADDRESS)))
    assert get_user(by_code(smtp)) == member


@pytest.mark.either_database
def test_one_network_can_write_to_few_strangers_but_a_large_class_gets_in(smtp):
    room = [Client(REMOTE_ADDR=f"2001:db8::{number + 1}") for number in range(125)]
    for number, student in enumerate(room):
        ask(CODE, f"student{number}@example.edu", student)
    assert Letter.objects.count() == 120
    assert "mail-limit" in says(room[-1].get(CONFIRM))
    assert faults(ask(SIGN_UP, "late@example.edu", room[-1])) == {"email": ["mail_limit"]}
    ask(CODE, verified(make_user()).email, room[-1])
    ask(CODE, "elsewhere@example.edu")
    assert Letter.objects.count() == 122

    def enter_code(number):
        letter = Letter.objects.get(address=f"student{number}@example.edu")
        room[number].post(CONFIRM, {"code": letter.body.split("\n\n")[1]})
        assert get_user(room[number]).is_authenticated

    enter_code(0)
    for number in range(120, 125):
        ask(CODE, f"student{number}@example.edu", room[number])
        enter_code(number)


def test_a_stranger_gets_ten_mails_a_day_from_all_forms_and_networks(smtp, time_machine):
    for number, path in enumerate([SIGN_UP, CODE, "/accounts/password/reset/"] * 4):
        time_machine.move_to(timezone.now() + timedelta(minutes=20))
        page = ask(path, ADDRESS, REMOTE_ADDR=f"192.0.2.{number}", follow=True)
    assert Letter.objects.count() == 10 and "mail-limit" in says(page)
    time_machine.move_to(timezone.now() + timedelta(days=1))
    ask(CODE, ADDRESS)
    assert Letter.objects.count() == 11


@pytest.mark.django_db(transaction=True)
def test_an_upgrade_removes_only_the_accounts_that_unused_codes_made():
    def made_by_code(address, **fields):
        username = sha256(address.encode()).hexdigest()
        return get_user_model().objects.create(
            username=username, email=address, password=make_password(None), **fields
        )

    made_by_code(ADDRESS)
    kept = {made_by_code("ben@example.edu", last_login=timezone.now()), make_user()}
    kept |= {made_by_code("cy@example.edu", is_active=False), verified(made_by_code("dee@example.edu"))}
    upgrade()
    assert set(get_user_model().objects.all()) == kept
