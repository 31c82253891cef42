"""A tournament as the two tables that `score` and `import_tournament` read. For hosts alone."""

import shlex
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import UUID

from django.db.models import Q

from competitions.core.options_and_ranges import ANNULLED
from competitions.models import Board, Entrant, Question, Reasoning, Tournament
from competitions.models.forecasts import OLDEST_FIRST
from competitions.people.bots import barred_entries
from competitions.tables.writing import as_text, forecast_cells
from scoring import registry
from scoring.kinds.text import unpack

from .clarifications import full_description

Table = tuple[list[str], Iterator[list[Any]]]

QUESTION_COLUMNS = ["question", "title", "outcome", "options", "lower", "upper", "opens_at", "closes_at"]
QUESTION_COLUMNS += ["known_at", "resolved_at", "private", "topic", "description"]
SHAPE_COLUMNS = ["kind", "axis", "unit"]  # only where a question needs them
FORECAST_COLUMNS = ["forecaster", "question", "option", "probability", "value", "made_at"]

CHECKOUT = Path(__file__).parents[3]  # unless the app is installed as a package

# A file cannot order an untimed forecast against its later update, so it is given this time.
LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)


def question_table(tournament: Tournament) -> Table:
    questions = tournament.questions.filter(draft=False)
    more = SHAPE_COLUMNS * questions.filter(Q(kind=Question.Kinds.DISTRIBUTION) | ~Q(unit="")).exists()
    waiting = ["hosts_only_outcome"] * questions.exclude(hosts_only_outcome="").exists()
    credited = ["proposed_by"] * questions.exclude(proposal=None).exists()
    with_parts = questions.select_related("resolution").prefetch_related(
        "clarifications", "proposal__entrant"
    )
    rows = (
        [
            *_question_row(each, tournament),
            *(getattr(each, name) for name in more),
            *(_outcome_cell(each, each.hosts_only_outcome) for _ in waiting),
            *(as_text(each.proposed_by or "") for _ in credited),
        ]
        for each in with_parts
    )
    return QUESTION_COLUMNS + more + waiting + credited, rows


def forecast_table(tournament: Tournament, *, left_out: bool = False) -> Table:
    """Every forecast, updates included, of those who can be ranked; or, with `left_out`, of everyone else."""
    ranked = Q(status=Entrant.Status.ACTIVE) & ~barred_entries(tournament)
    entrants = tournament.entrants.filter(~ranked if left_out else ranked)
    people = {
        pk: {"forecaster": as_text(name), "group": as_text(group)}
        for pk, name, group in entrants.values_list("pk", "name", "group")
    }
    questions = tournament.questions.filter(draft=False)
    header = FORECAST_COLUMNS + ["quantile"] * questions.filter(kind=Question.Kinds.DISTRIBUTION).exists()
    header += ["reasoning"] * Reasoning.objects.filter(question__tournament=tournament, hidden=False).exists()
    header += ["group"] * bool(tournament.groups)
    rows = (row for question in questions for row in _forecast_rows(question, people))
    return header, (list(map(row.get, header)) for row in rows)


def score_commands(tournament: Tournament) -> list[tuple[str, str]]:
    """Each of the site's boards, with the command that ranks the two exported files as that board does."""
    private_alone = tournament.final_scope == Tournament.FinalScope.PRIVATE
    if not private_alone and not tournament.questions.filter(draft=False, private=True).exists():
        return [("The leaderboard", _command(tournament, tournament.public_board_id))]
    source, only = (
        ("private questions alone", ["--only", "private"]) if private_alone else ("all questions", [])
    )
    return [
        (f"The final board, from {source}", _command(tournament, tournament.private_board_id, *only)),
        ("The public leaderboard", _command(tournament, tournament.public_board_id, "--only", "public")),
    ]


def score_flags(tournament: Tournament, mechanism: str = "") -> list[str]:
    """What `score` needs in order to rank by the tournament's rules."""
    flags = ["--mechanism", mechanism or tournament.mechanism]
    for name, option in registry.all_options().items():
        if (value := tournament.options.get(name, option.default)) != option.default:
            flag = name.replace("_", "-")
            flags += (
                [f"--{'' if value else 'no-'}{flag}"]
                if isinstance(value, bool)
                else [f"--{flag}", str(value)]
            )
    return flags


def _command(tournament: Tournament, board_id: UUID | None, *only: str) -> str:
    folder = "./" if tournament.slug.startswith("-") else ""
    files = [f"{folder}{tournament.slug}-{table}.csv" for table in ("forecasts", "questions")]
    # The standard rule ranks a board that is too small for the official mechanism.
    refused = board_id and Board.objects.filter(pk=board_id, refusals__has_key=tournament.mechanism).exists()
    return shlex.join(
        [*program(), "score", *files, *score_flags(tournament, "standard" if refused else ""), *only]
    )


def program() -> list[str]:
    """The command line that runs Brierpatch here.

    Outside a checkout it is the installed command, because a host project's `manage.py` may have a `score` of
    its own.
    """
    if not (CHECKOUT / "manage.py").exists():
        return ["brierpatch"]
    return [".venv/bin/python" if (CHECKOUT / ".venv/bin/python").exists() else "python", "manage.py"]


def _question_row(question: Question, tournament: Tournament) -> list[Any]:
    shape = question.shape
    outcome: str | Decimal = ""
    known_at = resolved_at = None
    if resolution := question.resolution:
        outcome = ANNULLED if resolution.annulled else _outcome_cell(question, resolution.outcome)
        # A reader takes the earliest of the three times, which must come to the cutoff that was used.
        known_at = resolution.known_at if resolution.cutoff == question.closes_at else resolution.cutoff
        resolved_at = max(resolution.resolved_at, known_at)
    bounds = [shape.as_data(bound) if shape.has_range else None for bound in (shape.lower, shape.upper)]
    opening = question.schedule(tournament.checkpoints).opens_at or question.opens_at
    times = [opening, question.closes_at, known_at, resolved_at]
    start = [as_text(question.key), as_text(question.title), outcome, "|".join(question.options)]
    return [*start, *bounds, *times, question.private, as_text(question.topic), full_description(question)]


def _outcome_cell(question: Question, outcome: str) -> str | Decimal:
    shape = question.shape
    return outcome and (shape.as_data(shape.read_value(outcome)) if shape.has_range else as_text(outcome))


def _forecast_rows(question: Question, people: dict[int, dict[str, str]]) -> Iterator[dict[str, Any]]:
    shape, key = question.shape, as_text(question.key)
    cells_of = lru_cache(maxsize=4096)(lambda packed: forecast_cells(shape, unpack(packed)))
    history = list(
        question.forecasts.order_by(*OLDEST_FIRST).values_list("entrant", "made_at", "packed", "pk")
    )
    reasoning = dict(Reasoning.objects.filter(question=question, hidden=False).values_list("pk", "text"))
    timed = {entrant for entrant, made_at, _, _ in history if made_at}
    # Of two forecasts in one microsecond the later stands, and a file has no way to say which that is.
    for entrant, made_at, packed, pk in {row[:2]: row for row in history}.values():
        if entrant in people:
            at = made_at or (LONG_AGO if entrant in timed else None)
            for cells in cells_of(packed):
                yield {
                    **people[entrant],
                    "question": key,
                    "made_at": at,
                    "reasoning": reasoning.pop(pk, None),
                } | cells
