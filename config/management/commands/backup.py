from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from ...backups import database_file, has_site, save_backup


class Command(BaseCommand):
    help = "Copy a SQLite site, even a running one, into a new folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", metavar="FOLDER", type=Path)

    def handle(self, *, folder: Path, **options: Any) -> None:
        if not has_site():
            raise CommandError(f"There is no site in {database_file()}. Check BRIERPATCH_HOME.")
        for warning in save_backup(folder):
            self.stderr.write(warning)
        self.stdout.write(f"Saved the database, the secret key and the data files in {folder}")
