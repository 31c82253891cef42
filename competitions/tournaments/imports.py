"""A whole tournament from a pair of files."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from scoring.kinds.text import pack

from .. import limits
from ..errors import Invalid
from ..files import QuestionSpec, TournamentFiles
from ..forecasts.reasoning import attach_reasoning
from ..forecasts.taking import insert_forecasts
from ..models import Entrant, Forecast, Question, Resolution, Tournament, User
from ..people.hosting import host_action
from ..questions.writing import new_question, spec_fields, store_questions
from ..room import require_room
from ..runs.lifecycle import queue_scoring
from ..search import searchable
from .settings import create_tournament

BATCH = 20_000
LOOKING_BACK = {"min_coverage": 0}  # nobody chose their coverage with our rules in mind
# Those in the files never agreed to be shown to the world.
UNASKED = {"visibility": Tournament.Visibility.MEMBERS, "entry": Tournament.Entry.INVITATION}


@transaction.atomic
def import_tournament(
    slug: str,
    files: TournamentFiles,
    *,
    host: User | None = None,
    on_stored: Callable[[int], None] = lambda forecasts: None,
    **settings: Any,
) -> Tournament:
    now = timezone.now()
    _check(files, now)
    settings = {"title": slug, "mechanism": "womac"} | UNASKED | settings
    settings["options"] = LOOKING_BACK | settings.get("options", {}) | {"checkpoints": files.checkpoints}
    tournament = create_tournament(host=host, slug=slug, **settings)
    with host_action(tournament, by=host, action="import") as entry:
        questions = _store_questions(tournament, files.questions, now)
        entrants = _store_entrants(tournament, files)
        for start in range(0, len(files.forecasts), BATCH):
            batch = files.forecasts[start : start + BATCH]
            insert_forecasts(
                (entrants[entrant].pk, questions[question].pk, pack(units), made_at, "")
                for entrant, question, units, made_at in batch
            )
            on_stored(len(batch))
        reasoned = ((files.forecasts[place], text) for place, text in files.reasoning.items())
        attach_reasoning(
            {
                (entrants[entrant].pk, questions[question].pk, at): text
                for (entrant, question, _, at), text in reasoned
            },
            among=Forecast.objects.filter(question__tournament=tournament),
        )
        entry.details = {
            "questions": len(questions),
            "entrants": len(entrants),
            "forecasts": len(files.forecasts),
        }
        if any(question.resolution for question in questions):
            queue_scoring(tournament, public=any(question.revealed for question in questions))
    return tournament


def _check(files: TournamentFiles, now: datetime) -> None:
    if len(files.forecasters) > limits.ENTRANTS:
        raise Invalid("too_many", f"A tournament takes at most {limits.ENTRANTS:,} entrants.")
    for entrant, question, _, made_at in files.forecasts:
        if made_at and made_at >= now:
            raise Invalid(
                "in_the_future",
                f"The forecast by {files.labels[entrant]} on {files.questions[question].key} is dated "
                f"{made_at:%Y-%m-%d %H:%M %Z}, which is in the future. Is the time zone right?",
            )


def _store_questions(tournament: Tournament, specs: Sequence[QuestionSpec], now: datetime) -> list[Question]:
    questions = [new_question(tournament, spec_fields(spec)) for spec in specs]
    for question, spec in zip(questions, specs, strict=True):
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
    """Else whoever claims an entry could answer with hindsight, or have a forecast saved and then ignored."""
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


def _store_entrants(tournament: Tournament, files: TournamentFiles) -> list[Entrant]:
    tournament.last_entrant_number = len(files.forecasters)
    tournament.save(update_fields=["last_entrant_number"])
    require_room(tournament)
    entrants = [
        Entrant(
            tournament=tournament,
            number=number,
            name=name,
            folded_name=searchable(name),
            email=email,
            claimable=True,
        )
        for number, (name, email) in enumerate(zip(files.forecasters, files.emails, strict=True), start=1)
    ]
    return Entrant.objects.bulk_create(entrants, batch_size=5_000)
