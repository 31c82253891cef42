"""An upgrade that is killed between a migration and its record."""

import json
import signal
import sqlite3
from contextlib import closing

import pytest

from tests.servers import wait_for
from tests.system.conftest import database, site  # noqa: F401

from . import dumps
from .make_fixture import call

# Runs a command, and pauses where it is about to record a migration that makes tables and their indexes.
PAUSING = """
import sys, time
from django.db.migrations.recorder import MigrationRecorder
from config.cli import main

def record_applied(self, app, name, record=MigrationRecorder.record_applied):
    if name.endswith(("0011_test_sets_and_teams", "data_files_in_storage")):
        print("paused", flush=True)
        time.sleep(600)
    record(self, app, name)

MigrationRecorder.record_applied = record_applied
if sys.argv[1] == "django-migrate":
    import django.core.management as commands
    sys.argv[1], listed = "migrate", commands.get_commands
    commands.get_commands = lambda: listed() | {"migrate": "django.core"}
main()
"""


def contents(folder):
    with closing(sqlite3.connect(folder / "brierpatch.sqlite3")) as connection:
        return list(connection.iterdump())


def kill_while_migrating(site, *command):  # noqa: F811
    process = site.start("-c", PAUSING, *command)
    wait_for(lambda: process.poll() is not None or "paused" in process.log.read_text())
    process.kill()
    assert process.wait() == -signal.SIGKILL, process.log.read_text()


@pytest.fixture
def old_site(site):  # noqa: F811
    dumps.load(dumps.RELEASES / "0.2.0", site.home, site.environment.get("DATABASE_URL"))
    return site


def test_a_killed_upgrade_runs_again_after_a_backup(old_site):
    on_sqlite = "DATABASE_URL" not in old_site.environment
    before = on_sqlite and contents(old_site.home)
    kill_while_migrating(old_site, "serve", "--port", old_site.port)
    left = on_sqlite and contents(old_site.home)
    assert "Recording" not in old_site.serve().log.read_text()
    assert old_site.api("tournaments/")["results"]
    if on_sqlite:
        assert left == before and sorted(contents(old_site.home / "before-upgrade")) == sorted(before)


def test_a_site_that_an_earlier_release_left_so_starts_again(old_site):
    kill_while_migrating(old_site, "django-migrate")
    assert "Recording competitions.0011" in old_site.serve().log.read_text()
    assert old_site.api("tournaments/")["results"]


def test_data_files_survive_a_move_that_fails_or_is_killed(site):  # noqa: F811
    dumps.load(dumps.RELEASES / "0.5.0", site.home, site.environment.get("DATABASE_URL"))
    folder = site.home / dumps.DATA_FILES
    folder.write_text("in the way")
    assert "still in the database" in site.manage("migrate", check=False).stderr
    folder.unlink()
    kill_while_migrating(site, "migrate")
    [left] = folder.iterdir()
    left.write_text("x")  # as if the power had failed
    site.manage("migrate")
    assert json.loads(call(site, "reading", "print_data_files")) == {"file.csv": "x,won"}
    assert list(folder.iterdir()) == [left]
