from argparse import ArgumentParser
from datetime import datetime
from typing import Any

from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from rich.console import Console
from rich.progress import Progress

from scoring import registry
from scoring.engine import score_or_stand_in

from ...core.errors import Refusal
from ...formats.questions.files.tournament import TournamentFiles
from ...formats.questions.imports import import_tournament
from ...models import Tournament
from ...tables.problems import counted
from ..misses import has_misses, missed_rule_notes
from ..reading import add_reading_arguments, add_scoring_arguments, read_from_arguments, scoring_options


class Command(BaseCommand):
    help = "Make a tournament from a forecasts file and a questions file, and queue its scoring."
    requires_system_checks = []  # they take a tenth of a second, and the site runs them as it starts

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG", help="Its address will be /t/SLUG/.")
        add_reading_arguments(parser)
        parser.add_argument("--title", help="The slug, if not given.")
        parser.add_argument(
            "--visibility",
            choices=Tournament.Visibility.values,
            default=Tournament.Visibility.MEMBERS.value,
            help="Who can see its names and forecasts (default: members).",
        )
        parser.add_argument(
            "--mechanism", default=registry.RECOMMENDED, help="The official mechanism (default: %(default)s)."
        )
        parser.add_argument(
            "--crowd",
            choices=Tournament.Crowd.values,
            default=Tournament.Crowd.RESOLVED.value,
            help="When entrants see the crowd on a question (default: resolved).",
        )
        add_scoring_arguments(parser)

    def handle(self, *, slug: str, **options: Any) -> None:
        self.stderr.style_func = None  # Notes are not errors, so they are not red.
        started = timezone.now()
        files = read_from_arguments(options, self.stderr, more_from=started)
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
                    visibility=options["visibility"],
                    timezone=options["timezone"],
                    mechanism=options["mechanism"],
                    crowd=options["crowd"],
                    options=scoring_options(options),
                )
        except Refusal as refusal:
            raise CommandError(f"{refusal.message} Nothing was saved.") from None
        self.stdout.write(
            f"Imported {len(files.questions):,} questions, {len(files.forecasters):,} entrants and "
            f"{len(files.forecasts):,} forecasts. Its page is {tournament.get_absolute_url()}"
        )
        for note in _notes(tournament, files, started):
            self.stderr.write(note)


def _notes(tournament: Tournament, files: TournamentFiles, started: datetime) -> list[str]:
    notes = []
    if tournament.visibility == Tournament.Visibility.MEMBERS:
        notes.append("Only hosts and members can see it. Its settings can make it public.")
    if closed := tournament.questions.filter(closes_at__range=(started, timezone.now())).count():
        notes.append(f"Closed at once: {counted(closed, 'question')} that would have taken more forecasts.")
    if has_misses(sheet := files.sheet()):
        options = tournament.installed_options
        scores = score_or_stand_in(sheet, tournament.mechanism, options)
        notes += missed_rule_notes(sheet, scores, files.labels, options)
    return notes
