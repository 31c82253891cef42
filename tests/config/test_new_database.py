import re
import sqlite3
from contextlib import closing

import pytest

from config.settings.environment import SQLITE_FILE
from tests.system.site import Site


def described(site):
    """Each table's columns, keys, indexes, checks and number of rows, then the triggers and migrations.

    The order of columns and the names that Django makes up follow a table's history, and are left out.
    """
    with closing(sqlite3.connect(site.home / SQLITE_FILE)) as database:

        def ask(sql, *values):
            return sorted(database.execute(sql, values), key=repr)

        found = {"migrations": ask("SELECT app, name FROM django_migrations")}
        for kind, name, table, sql in ask(
            "SELECT type, name, tbl_name, sql FROM sqlite_master WHERE sql != ''"
        ):
            if kind == "table":
                found[table] = [
                    ask('SELECT name, type, "notnull", dflt_value, pk FROM pragma_table_info(?)', table),
                    ask('SELECT "table", "from", "to" FROM pragma_foreign_key_list(?)', table),
                    ask(
                        'SELECT "unique", (SELECT group_concat(name) FROM pragma_index_info(list.name)) '
                        "FROM pragma_index_list(?) list",
                        table,
                    ),
                    sql.count("CHECK"),
                    table == "sqlite_sequence" or ask(f"SELECT count(*) FROM {table}"),
                ]
            elif not re.search("_[0-9a-f]{8}(_uniq)?$", name):
                found[name] = sql.split()
        return found


@pytest.mark.heavy
@pytest.mark.no_database
def test_a_new_database_is_the_one_that_the_migrations_make(tmp_path):
    made, migrated = Site(tmp_path / "made"), Site(tmp_path / "migrated")
    assert "Applying" not in made.manage("migrate").stdout
    migrated.manage("migrate", "contenttypes")
    assert "Applying competitions.0001" in migrated.manage("migrate").stdout
    assert described(made) == described(migrated)


@pytest.mark.heavy
@pytest.mark.no_database
def test_asking_what_is_waiting_makes_nothing(tmp_path):
    site = Site(tmp_path)
    assert "competitions.0001" in site.manage("migrate", "--plan").stdout
    assert site.manage("migrate", "--check", check=False).returncode == 1
