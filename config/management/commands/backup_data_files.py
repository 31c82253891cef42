import sys
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import connection

from competitions.core.errors import Refusal

from ...data_backups import LISTING, PIECES, save_data_files


class Command(BaseCommand):
    help = "Write the data files to standard output as a tar file. On SQLite, `backup` includes them."

    def handle(self, **options: Any) -> None:
        if sys.stdout.isatty():
            raise CommandError("Send the output to a file, as in: > data-files.tar")
        with connection.cursor() as cursor:
            has_any = PIECES in connection.introspection.table_names()
            listed = list(cursor.execute(LISTING)) if has_any else []
        try:
            warnings = save_data_files(listed, sys.stdout.buffer)
        except (OSError, Refusal) as error:
            raise CommandError(f"The data files were not saved: {error}") from None
        for warning in warnings:
            self.stderr.write(warning)
