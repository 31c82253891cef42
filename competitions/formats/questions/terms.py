"""The questions in a board's terms: as they stand now, and as a board stores them."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from competitions.boards.terms import stored_terms
from competitions.models import Board, Question, Tournament
from scoring import results


def current_questions(tournament: Tournament) -> tuple[results.Question, ...]:
    """Every question that has ended, as a board's terms hold it."""
    return tuple(
        _ended(question, None if ending.annulled else ending.outcome, ending.cutoff, tournament.checkpoints)
        for question in tournament.questions.select_related("resolution")
        if (ending := question.resolution)
    )


def questions_as_stored(terms: results.Terms) -> list[dict[str, Any]]:
    """The deciding questions, as `Board.questions` stores them."""
    return [
        {"number": each.number, "outcome": each.outcome, "cutoff": each.cutoff and each.cutoff.isoformat()}
        for each in terms.deciding_questions
    ]


def ended_questions(
    tournament: Tournament, stored: list[dict[str, Any]], checkpoints: int = 1
) -> tuple[results.Question, ...]:
    """The ended questions that stored rows describe, such as those in `Board.questions`."""
    questions = {question.number: question for question in tournament.questions.defer("description")}
    return tuple(
        _ended(questions[row["number"]], row["outcome"], datetime.fromisoformat(row["cutoff"]), checkpoints)
        for row in stored
    )


def terms_of_both(board: Board, public: Board | None) -> results.Terms:
    """A board's terms at the cutoffs, with the public board's questions, which a private one may lack."""
    rows = {row["number"]: row for each in (public, board) if each for row in each.questions}
    ended = ended_questions(board.tournament, [rows[number] for number in sorted(rows)])
    return replace(stored_terms(board).at_cutoffs(), questions=ended)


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
