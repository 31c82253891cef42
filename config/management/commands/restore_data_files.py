import sys
import tarfile
from typing import Any

from django.core.management import BaseCommand, CommandError

from competitions.core.errors import Refusal

from ...data_backups import restore_data_files


class Command(BaseCommand):
    help = "Read a backup's data-files.tar from standard input, and store whatever the site lacks."

    def handle(self, **options: Any) -> None:
        try:
            count = restore_data_files(sys.stdin.buffer)
        except (OSError, Refusal, tarfile.TarError) as error:
            raise CommandError(f"That backup was not restored: {error}") from None
        self.stdout.write(f"Restored the data files. The storage lacked {count:,}.")
