"""A board's terms, read from the database."""

from dataclasses import replace
from datetime import datetime
from typing import Any, cast
from uuid import UUID

from scoring import results
from scoring.results import Exclusion, Rules, Terms
from scoring.solution import Solution

from ..formats.submissions.solutions import load_solution
from ..models import Board, Entrant, Question, Scope, Tournament
from ..people.entrants import barred_numbers


def current_terms(tournament: Tournament, scope: str = "all") -> Terms:
    """The terms as they are now, with every question that has ended.

    Hold the tournament's lock if they must belong to one revision.
    """
    inactive = tournament.entrants.exclude(status=Entrant.Status.ACTIVE).order_by("number")
    return Terms(
        slug=tournament.slug,
        title=tournament.title,
        rules=Rules(
            mechanism=tournament.mechanism,
            options=tournament.installed_options,
            scope=cast(Any, scope),
            prizes=tuple(tournament.prizes),
            currency=tournament.currency,
        ),
        questions=tuple(
            _ended(
                question, None if ending.annulled else ending.outcome, ending.cutoff, tournament.checkpoints
            )
            for question in tournament.questions.select_related("resolution")
            if (ending := question.resolution)
        ),
        exclusions=tuple(Exclusion(*each) for each in inactive.values_list("number", "status")),  # type: ignore[arg-type]
        barred=tuple(barred_numbers(tournament)),
        solution=_scored(
            tournament.test_set.solution_id
            if tournament.is_test_set and tournament.test_set.deadline_passed
            else None
        ),
    )


def terms_by_scope(tournament: Tournament) -> dict[str, Terms]:
    every = current_terms(tournament)
    final = replace(every.rules, scope=cast(Any, tournament.final_scope))
    return {
        Scope.PUBLIC: replace(
            every, questions=tuple(each for each in every.questions if not each.private), solution=None
        ),
        Scope.PRIVATE: replace(every, rules=final, exclusions=_outside_the_draw(tournament, every)),
    }


def terms_as_stored(terms: Terms) -> dict[str, Any]:
    """The terms as the fields of a `Board`."""
    return {
        "options": terms.rules.options,
        "questions": [
            {
                "number": each.number,
                "outcome": each.outcome,
                "cutoff": each.cutoff and each.cutoff.isoformat(),
            }
            for each in terms.deciding_questions
        ],
        "row_count": len(terms.solution.rows[terms.rules.scope]) if terms.solution else None,
        "excluded": terms.excluded,
        "barred": list(terms.barred),
    }


def stored_terms(board: Board) -> Terms:
    """The terms that a board was computed from, whatever has changed since."""
    tournament = board.tournament
    scope = tournament.final_scope if board.solution_id else "all"  # a board's questions all decide
    rules = Rules(mechanism=tournament.mechanism, options=board.options, scope=cast(Any, scope))
    return Terms(
        slug=tournament.slug,
        title=tournament.title,
        rules=rules,
        questions=ended_questions(tournament, board.questions, rules.checkpoints),
        exclusions=tuple(Exclusion(number, "removed") for number in board.excluded),  # it keeps no reasons
        barred=tuple(board.barred),
        solution=_scored(board.solution_id),
    )


def ended_questions(
    tournament: Tournament, stored: list[dict[str, Any]], checkpoints: int = 1
) -> tuple[results.Question, ...]:
    """The ended questions that stored rows describe, such as those in `Board.questions`."""
    questions = {question.number: question for question in tournament.questions.defer("description")}
    return tuple(
        _ended(questions[row["number"]], row["outcome"], datetime.fromisoformat(row["cutoff"]), checkpoints)
        for row in stored
    )


def _scored(solution_id: UUID | None) -> Solution | None:
    return load_solution(solution_id).scored if solution_id else None


def _ended(question: Question, outcome: str | None, cutoff: datetime, checkpoints: int) -> results.Question:
    shape, schedule = question.shape, question.schedule(checkpoints)
    return results.Question(
        number=question.number,
        key=question.key,
        title=question.title,
        kind=shape.kind,
        options=shape.options,
        lower=shape.lower,
        upper=shape.upper,
        axis=shape.axis,
        unit=shape.unit,
        opens_at=schedule.opens_at,
        closes_at=schedule.closes_at,
        topic=question.topic,
        private=question.private,
        cutoff=cutoff,
        outcome=outcome,
        outcome_units=() if outcome is None else shape.outcome_units(outcome),
    )


def _outside_the_draw(tournament: Tournament, terms: Terms) -> tuple[Exclusion, ...]:
    """The exclusions to apply to the private board.

    Whoever has been drawn in a lottery stays on its board, and is passed over instead.
    """
    seal = tournament.seals.first() if tournament.sealed_at else None
    if seal is None or not seal.is_lottery or (seal.version == 1 and seal.draw_is_open(seal.now())):
        return terms.exclusions
    undrawn = set(seal.board.excluded)
    return tuple(each for each in terms.exclusions if each.entrant in undrawn)
