from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from rich.console import Console
from rich.progress import Progress

from ...errors import Refusal
from ...services.imports import import_tournament
from ..reading import add_reading_arguments, add_scoring_arguments, read_from_arguments, scoring_options


class Command(BaseCommand):
    help = "Make a listed tournament from a forecasts file and a questions file, and queue its scoring."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG", help="Its address will be /t/SLUG/.")
        add_reading_arguments(parser)
        parser.add_argument("--title", help="The slug, if not given.")
        parser.add_argument("--mechanism", default="womac", help="The official mechanism (default: womac).")
        add_scoring_arguments(parser)

    def handle(self, *, slug: str, **options: Any) -> None:
        files = read_from_arguments(options, self.stderr)
        # Only a new site is migrated unasked: anyone else's database is theirs to upgrade.
        if not MigrationExecutor(connection).loader.applied_migrations:
            call_command("migrate", verbosity=0)
        try:
            with Progress(console=Console(stderr=True)) as progress:
                bar = progress.add_task("Storing forecasts", total=len(files.forecasts))
                tournament = import_tournament(
                    slug,
                    files,
                    on_stored=lambda count: progress.advance(bar, count),
                    title=options["title"] or slug,
                    timezone=options["timezone"],
                    mechanism=options["mechanism"],
                    options=scoring_options(options),
                )
        except Refusal as refusal:
            raise CommandError(f"{refusal.message} Nothing was saved.") from None
        if unclosed := tournament.questions.filter(closes_at=None, revealed=False).count():
            self.stderr.write(
                f"{unclosed:,} questions have no close, so whoever claims an entry can forecast on them. "
                "If the contest is over, set a deadline in its settings first."
            )
        self.stdout.write(
            f"Imported {len(files.questions):,} questions, {len(files.forecasters):,} entrants and "
            f"{len(files.forecasts):,} forecasts. Its page is {tournament.get_absolute_url()}"
        )
