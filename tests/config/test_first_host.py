from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.contrib.auth import get_user, get_user_model
from django.db import connection
from django.test import Client

from config.accounts import first_host
from config.accounts.first_host import first_host_path
from tests.factories import PASSWORD, make_user

pytestmark = pytest.mark.django_db
ADA = {"email": "ada@example.org", "name": "Ada", "password1": PASSWORD}


def test_the_link_makes_one_administrator_and_dies(client):
    path = first_host_path()
    assert client.get(path).status_code == 200
    assert client.post(path, ADA).url == "/"
    user = get_user(client)
    assert (user.is_superuser, user.brierpatch_profile.name) == (True, "Ada")
    assert first_host_path() is None
    assert Client().post(path, ADA | {"email": "eve@example.org"}).status_code == 404

    client.post("/accounts/logout/")
    assert get_user(client).is_anonymous
    client.post("/accounts/login/", {"login": "ADA@example.org", "password": PASSWORD})
    assert get_user(client) == user


def test_any_administrator_kills_the_link_but_an_entrant_does_not(client):
    path = first_host_path()
    make_user()
    assert client.get(path).status_code == 200
    make_user(is_superuser=True)
    assert client.get(path).status_code == 404


def test_the_link_depends_on_the_secret_key(client, settings):
    path = first_host_path()
    settings.SECRET_KEY = "another site’s key"
    assert client.post(path, ADA).status_code == 404


@pytest.mark.parametrize("bad", [{"password1": "short"}, {"name": "a@b"}, {"email": "taken@example.org"}])
def test_a_mistake_does_not_use_the_link_up(client, bad):
    make_user(email="taken@example.org")
    assert list(client.post(first_host_path(), ADA | bad).context["form"].errors) == list(bad)
    assert first_host_path()


@pytest.mark.django_db(transaction=True)
def test_of_two_simultaneous_posts_one_succeeds(monkeypatch):
    path, both_checked, create = first_host_path(), Barrier(2), first_host._create_administrator

    def create_together(**fields):
        both_checked.wait(30)
        return create(**fields)

    def post(name):
        try:
            return Client().post(path, ADA | {"email": f"{name}@example.org"}).status_code
        finally:
            connection.close()

    monkeypatch.setattr(first_host, "_create_administrator", create_together)
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(post, ["ada", "eve"])) == [302, 404]
    assert get_user_model().objects.count() == 1
