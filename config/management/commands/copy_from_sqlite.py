"""Rows go over as SQLite holds them. `dumpdata` would cut times to the millisecond, and so move cutoffs."""

import shutil
import sqlite3
import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.management import BaseCommand, CommandError, call_command
from django.core.management.color import no_style
from django.db import DatabaseError, connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from competitions.models import Tournament


class Command(BaseCommand):
    help = "Copy a SQLite site into the empty PostgreSQL database at DATABASE_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help="The SQLite database, or - for standard input.")

    def handle(self, *, file: str, **options: Any) -> None:
        if connection.vendor != "postgresql":
            raise CommandError("Set DATABASE_URL to the PostgreSQL database that is to take the site.")
        call_command("migrate", verbosity=0)
        try:
            with _opened(file) as source, transaction.atomic():
                rows = _copy_site(source)
        except (sqlite3.Error, DatabaseError) as error:
            raise CommandError(f"Nothing was copied from {file}: {error}") from None
        self.stdout.write(f"Copied {rows:,} rows.")


@contextmanager
def _opened(file: str) -> Iterator[sqlite3.Connection]:
    with tempfile.NamedTemporaryFile() as spooled:
        if file == "-":
            shutil.copyfileobj(sys.stdin.buffer, spooled)
            spooled.flush()
        path = Path(spooled.name if file == "-" else file).resolve()
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as source:
            source.execute("BEGIN")  # every table as of one moment
            yield source


def _copy_site(source: sqlite3.Connection) -> int:
    if get_user_model().objects.exists() or Tournament.objects.exists():
        raise CommandError("The PostgreSQL database already holds a site. Nothing was copied.")
    applied = set(source.execute("SELECT app, name FROM django_migrations"))
    if applied != set(MigrationRecorder(connection).applied_migrations()):
        raise CommandError("The SQLite database is from another release. Migrate it with this one first.")
    models = [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
    ]
    with connection.cursor() as cursor:
        # Migrating has made content types and permissions, perhaps under other ids.
        cursor.execute(f"TRUNCATE {', '.join(_quoted(model._meta.db_table) for model in models)}")
        rows = sum(_copy_table(source, model) for model in models)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        cursor.execute("ANALYZE")
    return rows


def _copy_table(source: sqlite3.Connection, model: type[Model]) -> int:
    table = _quoted(model._meta.db_table)
    columns = ", ".join(_quoted(str(field.column)) for field in model._meta.local_concrete_fields)
    with connection.cursor() as cursor, connection.wrap_database_errors:
        with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
            for row in source.execute(f"SELECT {columns} FROM {table}"):
                copy.write_row(row)
        return cursor.rowcount


def _quoted(name: str) -> str:
    return connection.ops.quote_name(name)
