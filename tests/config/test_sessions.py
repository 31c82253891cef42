import pytest
from django.contrib.auth import get_user
from django.contrib.sessions.models import Session

from tests.factories import client_for, in_days, make_user

pytestmark = pytest.mark.django_db


def expire_session(user):
    Session.objects.update(expire_date=in_days(-0.001))


def delete_session(user):
    Session.objects.all().delete()


def deactivate(user):
    user.is_active = False
    user.save()


def change_password(user):
    user.set_password("another long password")
    user.save()


def delete_user(user):
    user.delete()


@pytest.mark.parametrize("end", [expire_session, delete_session, deactivate, change_password, delete_user])
def test_a_session_lasts_until_it_is_ended(end):
    user = make_user()
    client = client_for(user)
    assert get_user(client) == user
    end(user)
    assert get_user(client).is_anonymous
