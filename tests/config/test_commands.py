"""Refusals of the commands for backups and moving. tests/system runs them as the manual gives them."""

import sqlite3
from contextlib import closing

import pytest
from django.contrib.auth import get_user
from django.core.management import CommandError, call_command
from django.db import connection

from tests.factories import PASSWORD, make_user

pytestmark = pytest.mark.django_db


def test_a_backup_never_overwrites_a_folder(tmp_path):
    (tmp_path / "secret_key").write_text("an older key")
    with pytest.raises(
        CommandError, match="No backup was made" if connection.vendor == "sqlite" else "pg_dump"
    ):
        call_command("backup", tmp_path)
    assert (tmp_path / "secret_key").read_text() == "an older key"


@pytest.mark.parametrize(
    ("name", "message"),
    [("missing", "Nothing was copied"), ("text", "not a database"), ("old", "another release")],
)
def test_only_a_database_of_this_release_is_copied(tmp_path, name, message):
    (tmp_path / "text").write_text("forecaster,question,probability\n" * 50)
    with closing(sqlite3.connect(tmp_path / "old")) as old:
        old.execute("CREATE TABLE django_migrations (app, name)")
    with pytest.raises(
        CommandError, match=message if connection.vendor == "postgresql" else "Set DATABASE_URL"
    ):
        call_command("copy_from_sqlite", tmp_path / name)
    assert not (tmp_path / "missing").exists()


def test_there_is_no_first_host_link_once_there_is_an_administrator():
    make_user(is_superuser=True)
    with pytest.raises(CommandError, match="already has"):
        call_command("first_host")


def test_an_administrator_made_with_capitals_in_their_address_can_sign_in(client, monkeypatch):
    monkeypatch.setenv("DJANGO_SUPERUSER_PASSWORD", PASSWORD)
    call_command("createsuperuser", interactive=False, username="ada", email="Ada@example.org", verbosity=0)
    client.post("/accounts/login/", {"login": "Ada@example.org", "password": PASSWORD})
    assert get_user(client).is_superuser
