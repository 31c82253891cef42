from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from ...backups import restore_backup


class Command(BaseCommand):
    help = "Replace a stopped SQLite site with a backup, and keep what was there."
    requires_system_checks = []  # they open the database, which may be damaged

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", metavar="FOLDER", type=Path)

    def handle(self, *, folder: Path, **options: Any) -> None:
        replaced = restore_backup(folder)
        self.stdout.write(f"Restored the site from {folder.resolve()}")
        if replaced:
            self.stdout.write(f"The site that was there is now in {replaced}")
