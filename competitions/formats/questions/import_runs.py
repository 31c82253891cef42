"""An import that a host began in the browser, and a worker carries out."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from competitions.core.errors import Conflict, Invalid
from competitions.jobs.runs import finishing, keep_lease, queue_run
from competitions.models import Run, Tournament, Upload, User
from competitions.tables.problems import FileError
from competitions.tables.source import ReadOptions
from competitions.tournaments.uploads import discard_upload, source_of

from .files.tournament import TournamentFiles, read_tournament
from .imports import discard_imports, import_tournament

FORECASTS, QUESTIONS, QUEUED = "import", "import questions", "queued import"  # what an upload is for
READING = 0.2  # of the progress bar


def read_uploads(
    forecasts: Upload, questions: Upload | None, options: ReadOptions, checkpoints: int
) -> TournamentFiles:
    asked = source_of(questions) if questions else None
    return read_tournament(
        source_of(forecasts), asked, options, more_from=timezone.now(), checkpoints=checkpoints
    )


@transaction.atomic
def queue_import(
    forecasts: Upload,
    questions: Upload | None,
    options: ReadOptions,
    checkpoints: int,
    settings: dict[str, Any],
) -> Run:
    ids = [str(each.pk) for each in (forecasts, questions) if each]
    # The host's next upload replaces only those that are still being previewed.
    if Upload.objects.filter(pk__in=ids).exclude(purpose=QUEUED).update(purpose=QUEUED) < len(ids):
        raise Conflict("gone", "These files have just been imported or replaced.")
    reading: dict[str, Any] = {"options": asdict(options), "checkpoints": checkpoints}
    return queue_run(Run.Kind.IMPORT, None, user=forecasts.user, uploads=ids, settings=settings, **reading)


def imports_by(host: User) -> QuerySet[Run]:
    return Run.objects.filter(kind=Run.Kind.IMPORT, user=host)


def run_import(run: Run) -> None:
    given = run.arguments
    uploads = {str(each.pk): each for each in Upload.objects.filter(pk__in=given["uploads"])}
    if len(uploads) < len(given["uploads"]):
        raise Conflict("gone", "The files are gone, because the import waited for over a day.")
    forecasts, questions, *_ = [*map(uploads.__getitem__, given["uploads"]), None]
    assert forecasts
    options = ReadOptions(**given["options"] | {"columns": tuple(map(tuple, given["options"]["columns"]))})
    discard_imports(
        Tournament.objects.filter(pk=(run.result or {}).get("tournament", 0))
    )  # an earlier attempt's
    try:
        files = read_uploads(forecasts, questions, options, given["checkpoints"])
    except FileError as error:
        raise Invalid("bad_file", str(error)) from None
    stored = 0

    def note_tournament(tournament: Tournament) -> None:
        run.result = {"tournament": tournament.pk}
        run.save(update_fields=["result"])

    def advance(count: int) -> None:
        nonlocal stored
        stored += count
        keep_lease(run, READING + (1 - READING) * stored / len(files.forecasts))

    advance(0)
    import_tournament(
        files=files,
        host=forecasts.user,
        on_begun=note_tournament,
        on_stored=advance,
        ending=finishing(run),
        **given["settings"],
    )
    for upload in uploads.values():
        discard_upload(upload)
