"""The manual's commands for SQLite backups, pasted into a shell."""

import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from .compose import documented
from .site import Site
from .stack import as_checkout, shell

pytestmark = pytest.mark.either_database


class SmallSite(Site):
    """Its database is one number."""

    def follow(self, heading):
        time.sleep(1 - time.time() % 1)  # a backup is named by its second
        folder = self.home.parent
        return shell("\n".join(*documented(heading)), folder, self.environment | {"HOME": str(folder)})

    def sql(self, statement):
        with closing(sqlite3.connect(self.home / "brierpatch.sqlite3", isolation_level=None)) as database:
            return database.execute(statement).fetchone()

    def number(self):
        return self.sql("SELECT name FROM django_migrations")[0]


@pytest.fixture
def site(tmp_path):
    as_checkout(tmp_path)
    site = SmallSite(tmp_path / "var")
    site.sql("CREATE TABLE django_migrations AS SELECT 0 AS name")
    site.follow("Back up SQLite")
    return site


def test_every_restore_restores_and_keeps_what_it_replaced(site):
    key = (site.home / "secret_key").read_text()
    for number in 1, 2, 3:
        site.sql(f"UPDATE django_migrations SET name = {number}")
        (site.home / "secret_key").write_text("a later key")
        printed = site.follow("Restore SQLite")
        assert (site.number(), (site.home / "secret_key").read_text()) == (0, key)
    assert len(list(site.home.glob("replaced-*"))) == 3
    site.manage("restore", printed.split()[-1])
    assert site.number() == 3


def test_the_newest_backup_replaces_even_a_damaged_database(site):
    site.sql("UPDATE django_migrations SET name = 1")
    site.follow("Back up SQLite")
    (site.home / "brierpatch.sqlite3").write_text("damaged" * 1000)
    with pytest.raises(subprocess.CalledProcessError):
        site.follow("Back up SQLite")
    site.follow("Restore SQLite")
    assert site.number() == 1


@pytest.mark.parametrize("size", [0, 4200])
def test_a_damaged_backup_replaces_nothing(site, tmp_path, size):
    [copy] = tmp_path.glob("brierpatch-backup*/**/brierpatch.sqlite3")
    copy.write_bytes(copy.read_bytes()[:size])
    with pytest.raises(subprocess.CalledProcessError) as refused:
        site.follow("Restore SQLite")
    assert "Nothing was restored" in refused.value.stderr and site.number() == 0


def test_data_files_come_back_with_the_database_or_nothing_does(site, tmp_path):
    stored = site.home / "data-files" / ("a" * 32)
    stored.parent.mkdir()
    stored.write_text("x,y" * 1000)
    site.sql("CREATE TABLE competitions_datafile AS SELECT 1 AS id, 'train.csv' AS name")
    site.sql(f"CREATE TABLE competitions_datapiece AS SELECT '{stored.name}' AS key, 1 AS file_id")
    site.follow("Back up SQLite")
    stored.unlink()
    site.follow("Restore SQLite")
    assert stored.read_text() == "x,y" * 1000
    site.sql("UPDATE django_migrations SET name = 1")
    tar = tmp_path / "brierpatch-backups/latest/data-files.tar"
    tar.write_bytes(tar.read_bytes()[:1000])
    with pytest.raises(subprocess.CalledProcessError):
        site.follow("Restore SQLite")
    assert site.number() == 1 and stored.read_text() == "x,y" * 1000
