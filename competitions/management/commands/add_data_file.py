from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from ...core.errors import Refusal
from ...formats.submissions.data_uploads import add_stream
from ...formats.submissions.secrecy import unread_warning
from ...models import Tournament


class Command(BaseCommand):
    help = "Add a data file to a test set, after searching it for private targets."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("path", metavar="PATH", type=Path)
        parser.add_argument("--name", help="What entrants see, if not the file's own name.")

    def handle(self, *, slug: str, path: Path, name: str | None, **options: Any) -> None:
        tournament = Tournament.objects.filter(slug=slug, format=Tournament.Format.TEST_SET).first()
        if tournament is None:
            raise CommandError(f"There is no test set at /t/{slug}/.")
        if not path.is_file():
            raise CommandError(f"{path} is not a file." + " Pack it into a zip first." * path.is_dir())
        try:
            with path.open("rb") as stream:
                file = add_stream(tournament, name or path.name, stream, host=None, patient=True)
        except OSError as error:
            raise CommandError(f"{path} cannot be opened: {error.strerror}.") from None
        except Refusal as refusal:
            raise CommandError(f"{refusal.message} Nothing was saved.") from None
        self.stdout.write(f"Added “{file.name}” to {slug}: {file.size:,} bytes.")
        if file.unread:
            self.stderr.write(unread_warning(file.unread))
