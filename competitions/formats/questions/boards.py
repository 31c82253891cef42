"""The boards of a tournament of questions."""

from collections.abc import Sequence

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet
from django.utils import timezone

from competitions.boards.scored import Scored, board_fields, score_sheet
from competitions.boards.sheets import entrant_columns
from competitions.boards.topics import board_topics
from competitions.jobs.runs import keep_lease
from competitions.models import Entrant, Forecast, Question, Run, Scope, Tournament
from competitions.models.questions import has_opened
from competitions.people.access import NOT_A_HOST, NOT_BY_A_HOST
from scoring.results import Terms

from .crowd.queueing import queue_crowd
from .sheets import Remembered, Sheets
from .terms import questions_as_stored

_last_rows: Remembered = {}  # the next run is usually the same tournament's, with one more outcome


def score_boards(tournament: Tournament, by_scope: dict[str, Terms], run: Run) -> dict[str, Scored]:
    """Score each scope's board. Until a private question has ended the two are the same, and scored once."""
    sheets = Sheets(tournament, list(by_scope.values()), lambda done: keep_lease(run, 0.9 * done), _last_rows)
    scored: dict[str, Scored] = {}
    for scope, terms in by_scope.items():
        topics = board_topics(each.topic for each in terms.deciding_questions)
        fields = board_fields(terms, questions=questions_as_stored(terms), topics=topics)
        same = next((done for done in scored.values() if done.fields == fields), None)
        scored[scope] = same or score_sheet(sheets.of(terms, entrant_columns(tournament)), fields, run)
    if Scope.PUBLIC in by_scope:
        queue_crowd(tournament)  # its weights follow the public outcomes
    return scored


def answered_counts(tournament: Tournament, entrants: Sequence[Entrant]) -> tuple[dict[int, int], int]:
    answerable = _answerable(tournament)
    forecasts = Forecast.objects.filter(entrant__in=entrants, question__in=answerable).values_list("entrant")
    return dict(forecasts.annotate(questions=Count("question", distinct=True))), answerable.count()


def _answerable(tournament: Tournament) -> QuerySet[Question]:
    """The questions that count for coverage.

    They have opened, are not annulled, and did not end before there was anyone to ask.
    """
    questions = tournament.questions.filter(has_opened(timezone.now())).exclude(resolution__annulled=True)
    first = tournament.entrants.filter(NOT_A_HOST).aggregate(at=Min("joined_at"))["at"] or timezone.now()
    ended = Q(closes_at__lte=first) | Q(private=False, resolution__resolved_at__lte=first)
    unasked = questions.filter(
        ended, ~Exists(Forecast.objects.filter(NOT_BY_A_HOST, question=OuterRef("pk")))
    )
    return questions.exclude(pk__in=unasked)
