"""What a presenter does. Each action names the step that they saw, and is refused at any other."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.utils import timezone

from ..core.errors import Conflict, Invalid
from ..formats.questions.resolutions import resolve_question
from ..formats.questions.writing import close_question, update_question
from ..models import LiveRound, Question, Tournament, User
from ..people.host_actions import ANY_STAGE, RUNNING, host_action
from ..publishing.finish import request_finish
from .steps import LONGEST_TIMER, Position, Showing, Step, position_of, questions_to_come, skipped_questions

SHORTEST_TIMER = 5  # seconds; a phone may take two to hear of the question
FIXED_SCHEDULE = (
    "Under checkpoints each question's schedule is fixed, so this tournament cannot be played live."
)
SHOWN = {
    Showing.QUESTION: "The question",
    Showing.BOARD: "The leaderboard",
    Showing.END: "The end",
}


class MovedOn(Conflict):
    def __init__(self) -> None:
        super().__init__("moved_on", "The round had already moved on, so nothing was done.")


def step_forward(tournament: Tournament, *, host: User, at: str, seconds: int | None = None) -> None:
    """Do what comes next. If that opens a question, `seconds` is its timer."""
    with _at(tournament, host, at) as position:
        round, question = position.round, position.question
        if position.step == Step.OPEN and question:
            close_question(question, host=host)
        elif position.step in (Step.CLOSED, Step.OUTCOME):
            _show(round, Showing.BOARD, host)
        elif position.step in (Step.END, Step.PODIUM):
            request_finish(tournament, host=host)
        elif coming := questions_to_come(tournament).first():
            _open(round, coming, seconds, host)
        else:
            _show(round, Showing.END, host)


def step_back(tournament: Tournament, *, host: User, at: str, number: int | None = None) -> None:
    """Go back from the board or the end: one step, or to a question whose outcome was skipped."""
    with _at(tournament, host, at) as position:
        round = position.round
        if position.step not in (Step.BOARD, Step.END):
            raise Conflict("wrong_step", "You can go back only from the leaderboard or the end.")
        if number is not None:
            round.question = skipped_questions(tournament).filter(number=number).first()
            if round.question is None:
                raise Conflict("not_skipped", "That question is not waiting for an outcome.")
            round.was_open, round.board_before = True, tournament.public_board_id
        to_question = number is not None or position.step == Step.BOARD
        _show(round, Showing.QUESTION if to_question else Showing.BOARD, host)


def end_round(tournament: Tournament, *, host: User, at: str) -> None:
    """Go from the board to the end, although there are questions to come."""
    with _at(tournament, host, at) as position:
        if position.step != Step.BOARD:
            raise Conflict("wrong_step", "You can end the round only from the leaderboard.")
        _show(position.round, Showing.END, host)


def enter_outcome(
    tournament: Tournament, outcome: str, *, host: User, at: str, confirmed: bool = False
) -> None:
    """Resolve the question on the screen, or change its outcome."""
    with _at(tournament, host, at) as position:
        if not (position.question and position.step in (Step.CLOSED, Step.OUTCOME)):
            raise Conflict("wrong_step", "No closed question is on the screen.")
        if position.question.private:
            raise Conflict(
                "private", "Enter a private question's outcome in the console, out of the room's sight."
            )
        resolve_question(position.question, outcome, host=host, confirmed=confirmed)


@contextmanager
def _at(tournament: Tournament, host: User, key: str) -> Iterator[Position]:
    """Hold the tournament's lock, if the round is still at that step. What is done inside logs itself."""
    with host_action(tournament, by=host, action="", stages=ANY_STAGE):
        if tournament.checkpoints > 1:
            raise Conflict("schedule_fixed", FIXED_SCHEDULE)
        position = position_of(tournament)
        if position.key != key:
            raise MovedOn
        position.round.tournament = tournament
        yield position


def _open(round: LiveRound, question: Question, seconds: int | None, host: User) -> None:
    if seconds is not None and not SHORTEST_TIMER <= seconds <= LONGEST_TIMER:
        message = f"A timer takes {SHORTEST_TIMER} to {LONGEST_TIMER} seconds. Leave it empty for none."
        raise Invalid("bad_timer", message, item="seconds")
    now, close = timezone.now(), question.closes_at
    if close and close <= now:
        message = "The next question's close has passed. Move it, or the deadline, in the console."
        raise Conflict("in_the_past", message)
    round.question, round.was_open, round.seconds = question, not question.draft, seconds
    round.board_before = round.tournament.public_board_id
    changes: dict[str, Any] = {"draft": False, "opens_at": None} if question.draft else {}
    if seconds and (close is None or now + timedelta(seconds=seconds) < close):
        changes["closes_at"] = now + timedelta(seconds=seconds)  # a close like any other
    if changes:
        update_question(question, host=host, **changes)
    _show(round, Showing.QUESTION, host)


def _show(round: LiveRound, showing: LiveRound.Showing, host: User) -> None:
    with host_action(round.tournament, by=host, action="present", stages=RUNNING) as entry:
        entry.subject = round.question.key if round.question and showing != Showing.END else ""
        entry.details = {"shown": SHOWN[showing]}
        round.showing = showing
        round.save()
