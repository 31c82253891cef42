"""Django records some migrations only after committing them, and a kill between the two stops the site."""

import re
from contextlib import ExitStack
from typing import Any

from django.core.management.commands import migrate
from django.db import DatabaseError, connection, transaction
from django.db.migrations import Migration
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from ...new_database import create_tables

NOT_EVERYTHING = ("app_label", "plan", "check_unapplied", "fake", "prune")  # options


class Command(migrate.Command):
    applying: Migration | None = None

    def handle(self, *arguments: Any, **options: Any) -> None:
        try:
            self._migrate(*arguments, **options)
        except DatabaseError as error:
            if not (self.applying and _was_committed(self.applying, error)):
                raise
            self._migrate(*arguments, unrecorded=self.applying, **options)

    def _migrate(self, *arguments: Any, unrecorded: Migration | None = None, **options: Any) -> None:
        with ExitStack() as whole, ExitStack() as self.step:
            # PostgreSQL cannot alter a table whose rows have changed in the same transaction.
            if connection.vendor == "sqlite":
                whole.enter_context(connection.constraint_checks_disabled())
                whole.enter_context(transaction.atomic())
                wants_all = not any(options[name] for name in NOT_EVERYTHING)
                if wants_all and not connection.introspection.table_names():
                    create_tables()
            if unrecorded:
                self.stderr.write(f"Recording {unrecorded}, which an interrupted upgrade had applied.")
                MigrationRecorder(connection).record_applied(unrecorded.app_label, unrecorded.name)
            super().handle(*arguments, **options)

    def migration_progress_callback(self, action: str, migration: Any = None, fake: bool = False) -> None:
        """Django calls it before each migration and after its record."""
        if action == "apply_start":
            self.applying = migration
            if migration.atomic:
                self.step.enter_context(transaction.atomic())
        elif action == "apply_success":
            self.applying = None
            self.step.close()
        super().migration_progress_callback(action, migration, fake)


def _was_committed(migration: Migration, error: DatabaseError) -> bool:
    """By a release that had that gap. A migration is all or nothing, so one thing that it makes shows it."""
    loader = MigrationLoader(connection)
    parents = loader.graph.node_map[migration.app_label, migration.name].parents
    was_next = all(parent.key in loader.applied_migrations for parent in parents)
    return was_next and bool(re.search("already exists|duplicate column", str(error)))
