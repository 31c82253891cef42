"""A whole tournament from files: choose them, see how they were read, and watch it being stored."""

from pathlib import PurePath
from typing import Any
from urllib.parse import quote

import numpy as np
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe

from ...core.costly_work import COMPUTING
from ...core.kept_values import keep_values, refilled
from ...formats.questions.files.tournament import TournamentFiles
from ...formats.questions.import_runs import FORECASTS, QUESTIONS, imports_by, queue_import, read_uploads
from ...formats.questions.imports import check_import
from ...models import Tournament, Upload
from ...tables.header import headings_of
from ...tables.problems import FileError
from ...tables.source import ReadOptions
from ...tournaments.settings import require_may_host
from ...tournaments.uploads import keep_upload, kept_upload, source_of
from ..forms.tournaments import ImportForm
from ..forms.uploads import ImportFilesForm, ImportReadingForm
from ..guards import account_page, posted, refusals_into
from ..previews import GONE, READ_AGAIN, reading_given

QUESTIONS_SHOWN, ENTRANTS_SHOWN = 200, 10
PAGE = "competitions/questions/import.html"


@require_http_methods(["GET", "HEAD", "POST"])
@account_page
def start(request: HttpRequest) -> HttpResponse:
    require_may_host(request.user)
    if "upload" not in request.GET:
        return _choose(request)
    forecasts = kept_upload(None, request.user, FORECASTS, request.GET["upload"])
    if forecasts is None:
        messages.warning(request, GONE, "gone")
        return redirect(request.path)
    questions = Upload.objects.filter(user=forecasts.user_id, purpose=QUESTIONS).first()
    with COMPUTING.admit(
        insisting=request.method == "POST"
    ):  # it can take longer than an entrant's file may wait
        return _preview(request, forecasts, questions)


@require_safe
@account_page
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(imports_by(request.user), pk=pk)
    made = Tournament.objects.filter(pk=(run.result or {}).get("tournament", 0), importing_at=None).first()
    return render(request, "competitions/questions/import_progress.html", {"run": run, "made": made})


def _choose(request: HttpRequest) -> HttpResponse:
    form = ImportFilesForm(posted(request), request.FILES or None)
    if form.is_valid():
        with refusals_into(form), transaction.atomic():
            Upload.objects.filter(user=request.user.pk, purpose=QUESTIONS).delete()
            if questions := form.cleaned_data["questions"]:
                keep_upload(None, request.user, QUESTIONS, questions)
            upload = keep_upload(None, request.user, FORECASTS, form.cleaned_data["forecasts"])
            zone = form.cleaned_data["timezone"] or timezone.get_current_timezone_name()
            return redirect(f"{request.path}?upload={upload.pk}&timezone={quote(zone)}")
    unfinished = imports_by(request.user).filter(finished_at=None)
    return render(request, PAGE, {"files_form": refilled(request, form), "unfinished": unfinished})


def _preview(request: HttpRequest, forecasts: Upload, questions: Upload | None) -> HttpResponse:
    reading = ImportReadingForm(
        reading_given(request), forecasts=_headings(forecasts), questions=_headings(questions)
    )
    context: dict[str, Any] = {"upload": forecasts, "reading": reading}
    if not reading.is_valid():
        return render(request, PAGE, context)
    if READ_AGAIN in request.POST:
        keep_values(request)  # the settings below it
        return redirect(f"{request.path}?upload={forecasts.pk}&{reading.query}")
    options, checkpoints = reading.options(), reading.cleaned_data["checkpoints"] or 1
    try:
        files = read_uploads(forecasts, questions, options, checkpoints)
    except FileError as error:
        return render(request, PAGE, context | {"file_error": error})
    form, odds = ImportForm(posted(request), title=PurePath(forecasts.name).stem[:200]), None
    with refusals_into(form):
        if form.is_valid() and not (odds := form.unseen_odds()):
            settings = form.settings() | {"timezone": options.timezone}
            check_import(files=files, host=request.user, **settings)
            run = queue_import(forecasts, questions, options, checkpoints, settings)
            return redirect("competitions:import_progress", run.pk)
    context |= {"form": refilled(request, form), "odds": odds, **_as_read(files)}
    return render(request, PAGE, context)


def _as_read(files: TournamentFiles) -> dict[str, Any]:
    history, questions = files.forecasts, []
    for at, spec in enumerate(files.questions[:QUESTIONS_SHOWN]):
        own = history.question == at
        first = spec.shape.forecast_text(history.kept(own.argmax())) if own.any() else ""
        questions.append((spec, np.count_nonzero(own), first))
    entrants = list(zip(files.forecasters[:ENTRANTS_SHOWN], files.emails, strict=False))
    return {
        "files": files,
        "questions": questions,
        "entrants": entrants,
        "asks": any(getattr(note, "need", "") for note in files.notes),
    }


def _headings(upload: Upload | None) -> list[str]:
    return headings_of(source_of(upload), ReadOptions()) if upload else []
