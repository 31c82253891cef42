from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError, connection

from ...settings.environment import SQLITE_FILE


class Command(BaseCommand):
    help = "Copy a SQLite site, even a running one, into a new folder that can serve as BRIERPATCH_HOME."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", metavar="FOLDER", type=Path)

    def handle(self, *, folder: Path, **options: Any) -> None:
        if connection.vendor != "sqlite":
            raise CommandError("This site uses PostgreSQL. Back it up with pg_dump: see docs/deployment.md.")
        if not Path(connection.settings_dict["NAME"]).exists() or not connection.introspection.table_names():
            raise CommandError(
                f"There is no site in {connection.settings_dict['NAME']}. Check BRIERPATCH_HOME."
            )
        try:
            folder.mkdir(mode=0o700, parents=True)
            with connection.cursor() as cursor:
                cursor.execute("VACUUM INTO %s", [str(folder / SQLITE_FILE)])
            (folder / "secret_key").write_text(str(settings.SECRET_KEY))
        except (OSError, DatabaseError) as error:
            raise CommandError(f"No backup was made in {folder}: {error}") from None
        self.stdout.write(f"Saved the database and the secret key in {folder}")
