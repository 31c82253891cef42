"""A whole tournament from a pair of files."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from competitions.core import limits
from competitions.core.errors import Conflict, Invalid
from competitions.core.locks import one_of_many
from competitions.core.outages import failing_alone
from competitions.core.search import searchable
from competitions.jobs.runs import queue_run, queue_scoring
from competitions.models import Entrant, Forecast, Question, Resolution, Run, Tournament, User
from competitions.people.host_actions import host_action
from competitions.tournaments.settings import create_tournament
from scoring.cutoffs import microseconds, moment_at
from scoring.kinds.text import EPOCH

from ..capacity import require_capacity
from .files.questions import QuestionSpec
from .files.tournament import TournamentFiles
from .forecasts.reasoning import attach_reasoning
from .forecasts.taking import insert_forecasts
from .writing import new_question, spec_fields, store_questions

BATCH, ENTRANT_BATCH = 10_000, 1_000
ABANDONED_AFTER = timedelta(minutes=3)
GIVEN_UP = EPOCH
LOOKING_BACK = {"min_coverage": 0}  # nobody chose their coverage with our rules in mind
# An import is for members only by default: the people in its files never agreed to be shown to the world.
UNASKED = {"visibility": Tournament.Visibility.MEMBERS, "entry": Tournament.Entry.INVITATION}


def import_tournament(
    slug: str,
    files: TournamentFiles,
    *,
    host: User | None = None,
    on_begun: Callable[[Tournament], None] = lambda tournament: None,
    on_stored: Callable[[int], None] = lambda forecasts: None,
    ending: AbstractContextManager[object] | None = None,
    **settings: Any,
) -> Tournament:
    """Store a whole tournament in short transactions, so that it holds up no forecast.

    It stays hidden until the last of them, which runs inside `ending`.
    """
    discard_abandoned_imports()
    _check(files, timezone.now())
    tournament, questions = _begin(slug, files, host, settings)
    try:
        on_begun(tournament)
        entrants = _store_entrants(tournament, files)
        _store_forecasts(tournament, files, entrants, [question.pk for question in questions], on_stored)
        with ending or nullcontext(), host_action(tournament, by=host, action="import") as entry:
            _still_importing(tournament, None)
            tournament.importing_at = None
            counts = len(questions), len(entrants), len(files.forecasts)
            entry.details = dict(zip(("questions", "entrants", "forecasts"), counts, strict=True))
            if any(question.resolution for question in questions):
                queue_scoring(tournament, public=any(question.revealed for question in questions))
            if not all(question.revealed for question in questions):
                queue_run(Run.Kind.CROWD, tournament)
    except BaseException:
        discard_imports(Tournament.objects.filter(pk=tournament.pk))
        raise
    return tournament


def check_import(slug: str, files: TournamentFiles, *, host: User, **settings: Any) -> None:
    """Raise any refusal that the import would meet, and store nothing."""
    _check(files, timezone.now())
    with transaction.atomic():
        _begin(slug, files, host, settings)
        transaction.set_rollback(True)


def discard_abandoned_imports() -> None:
    """Delete unfinished imports whose process has died. The sweeper calls this."""
    abandoned = Tournament.objects.filter(importing_at__lt=timezone.now() - ABANDONED_AFTER)
    for tournament in abandoned:
        with failing_alone("Discarding an import", tournament):
            discard_imports(abandoned.filter(pk=tournament.pk))


def discard_imports(tournaments: QuerySet[Tournament]) -> None:
    """Delete those of these tournaments whose import is unfinished."""
    for tournament in tournaments.exclude(importing_at=None):
        # Mark it as given up first, so that its importer stops if it is only slow.
        if tournaments.filter(pk=tournament.pk).exclude(importing_at=None).update(importing_at=GIVEN_UP):
            for question in tournament.questions.only("pk"):
                with one_of_many():
                    question.forecasts.all().delete()
            tournament.delete()


@transaction.atomic
def _begin(
    slug: str, files: TournamentFiles, host: User | None, settings: dict[str, Any]
) -> tuple[Tournament, list[Question]]:
    now = timezone.now()
    settings = {"title": slug} | UNASKED | settings
    settings["options"] = LOOKING_BACK | settings.get("options", {}) | {"checkpoints": files.checkpoints}
    if groups := sorted(set(files.groups) - {""}):
        label = settings.get("group_label") or files.group_label[: limits.GROUP_LENGTH]
        settings |= {"groups": groups, "group_label": label}
    tournament = create_tournament(host=host, slug=slug, importing_at=now, **settings)
    questions = _store_questions(tournament, files.questions, now)
    tournament.last_entrant_number = len(files.forecasters)
    tournament.save(update_fields=["last_entrant_number"])
    require_capacity(tournament)
    return tournament, questions


def _still_importing(tournament: Tournament, at: datetime | None) -> None:
    if not Tournament.objects.filter(pk=tournament.pk, importing_at__gt=GIVEN_UP).update(importing_at=at):
        raise Conflict("abandoned", "The import stood still for so long that it was given up. Try it again.")


def _store_forecasts(
    tournament: Tournament,
    files: TournamentFiles,
    entrants: list[int],
    questions: list[int],
    on_stored: Callable[[int], None],
) -> None:
    for start in range(0, len(files.forecasts), BATCH):
        some = files.forecasts.take(np.arange(start, min(start + BATCH, len(files.forecasts))))
        columns = (
            some.entrant.tolist(),
            some.question.tolist(),
            some.packed().to_pylist(),
            some.made_at.tolist(),
        )
        rows = [
            (entrants[entrant], questions[question], packed, moment_at(made_at), "")
            for entrant, question, packed, made_at in zip(*columns, strict=True)
        ]
        reasoning = zip(rows, some.reasoning.to_pylist(), strict=True)
        texts = {(row[0], row[1], row[3]): text for row, text in reasoning if text}
        with one_of_many():
            _still_importing(tournament, timezone.now())
            insert_forecasts(rows)
            attach_reasoning(texts, among=Forecast.objects.filter(entrant__in={key[0] for key in texts}))
        on_stored(len(rows))


def _check(files: TournamentFiles, now: datetime) -> None:
    if len(files.forecasters) > limits.ENTRANTS:
        raise Invalid("too_many", f"A tournament takes at most {limits.ENTRANTS:,} entrants.")
    if (ahead := files.forecasts.made_at >= microseconds(now)).any():
        entrant, question, _, made_at, _ = files.forecasts[int(ahead.argmax())]
        raise Invalid(
            "in_the_future",
            f"The forecast by {files.labels[entrant]} on {files.questions[question].key} is dated "
            f"{made_at:%Y-%m-%d %H:%M %Z}, which is in the future. Is the time zone right?",
        )


def _store_questions(tournament: Tournament, specs: Sequence[QuestionSpec], now: datetime) -> list[Question]:
    questions = [new_question(tournament, spec_fields(spec)) for spec in specs]
    for question, spec in zip(questions, specs, strict=True):
        if spec.hosts_only_outcome:
            question.hosts_only_outcome, question.had_cutoff = spec.hosts_only_outcome, True
        if _must_close(question, spec, now):
            # Checkpoints stay where the file has them. A close that is marked as passed takes no forecasts.
            question.closes_at = (tournament.checkpoints > 1 and question.closes_at) or now
            question.has_own_close = question.close_passed = question.had_cutoff = True
    store_questions(tournament, questions)
    ended = [
        (question, spec)
        for question, spec in zip(questions, specs, strict=True)
        if spec.outcome or spec.annulled
    ]
    for question, spec in ended:
        if spec.opens_at and spec.opens_at > now:
            raise Invalid(
                "not_opened", f"Line {spec.line}: {spec.key} has an outcome, but opens in the future."
            )
        question.resolution = _store_resolution(question, spec, now)
        question.revealed, question.had_cutoff = not question.private, True
        question.save(update_fields=["resolution", "revealed", "had_cutoff"])
    return questions


def _must_close(question: Question, spec: QuestionSpec, now: datetime) -> bool:
    """Whether an imported question must close at once.

    If it stayed open, whoever claims an entry could answer with hindsight, or have a forecast saved and then
    ignored.
    """
    if question.opens_at and question.opens_at >= now:
        return False
    if not (spec.outcome or spec.annulled):
        return question.closes_at is None
    return question.private and (question.closes_at is None or question.closes_at > now)


def _store_resolution(question: Question, spec: QuestionSpec, now: datetime) -> Resolution:
    resolved_at = min(spec.resolved_at or now, now)
    cutoff = min(spec.cutoff or now, now)
    return question.resolutions.create(
        outcome=spec.outcome or "",
        annulled=spec.annulled,
        known_at=min(spec.known_at or max(resolved_at, cutoff), now),
        cutoff=cutoff,
        resolved_at=resolved_at,
    )


def _store_entrants(tournament: Tournament, files: TournamentFiles) -> list[int]:
    """Store the entrants in batches, and return their ids in the file's order."""
    ids: list[int] = []
    for start in range(0, len(files.forecasters), ENTRANT_BATCH):
        names = files.forecasters[start : start + ENTRANT_BATCH]
        entrants = [
            Entrant(
                tournament=tournament,
                number=at + 1,
                name=name,
                folded_name=searchable(name),
                email=files.emails[at],
                group=files.groups[at] if files.groups else "",
                claimable=True,
            )
            for at, name in enumerate(names, start)
        ]
        with one_of_many():
            _still_importing(tournament, timezone.now())
            ids += (each.pk for each in Entrant.objects.bulk_create(entrants))
    return ids
