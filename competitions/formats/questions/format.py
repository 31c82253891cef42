"""How this format answers what the rest of the app asks of it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet
from django.utils import timezone
from numpy.typing import NDArray

from competitions.boards.explanations import Explanation
from competitions.boards.scored import Scored
from competitions.models import Board, Entrant, Forecast, Run, Tournament, User
from competitions.people.access import NOT_BY_A_HOST
from competitions.tables.problems import counted
from scoring import registry
from scoring.results import PublicSeal, Receipt, Terms
from scoring.sheet import Sheet

from ..base import Format, Points, Progress
from . import boards, closes, copies, rules, sealing, settings, size
from .checklist import QuestionsChecklist
from .checkpoints import any_has_begun
from .crowd.queueing import queue_crowd
from .crowd.record import board_scores, track_record
from .explanations import steps_of
from .pages import QuestionsPages
from .sheets import Sheets
from .terms import current_questions, ended_questions
from .winding_up import QuestionsWindingUp


class QuestionsFormat(Format):
    name = Tournament.Format.QUESTIONS
    pages = QuestionsPages
    defaults = {"mechanism": registry.RECOMMENDED}
    own_defaults = {}
    ends_at_deadline = False
    answers_before_joining = True
    hosts_can_answer = True
    keeps_rank_history = True
    scores_every_entry = True

    def own_settings(self) -> dict[str, Any]:
        return {}

    def save_own_settings(self, values: dict[str, Any]) -> dict[str, list[Any]]:
        return {}

    def check_settings(self) -> None:
        """Questions can run with all of them."""

    def follow_settings(self, before: Tournament, changed: Collection[str], host: User) -> None:
        settings.follow_settings(self.tournament, before, changed)

    def scoring_has_begun(self) -> bool:
        passed = Q(had_cutoff=True) | Q(close_passed=True) | Q(draft=False, closes_at__lte=timezone.now())
        return self.tournament.questions.filter(passed).exists() or any_has_begun(self.tournament)

    def rule_lines(self) -> list[tuple[str, str]]:
        return rules.rule_lines(self.tournament)

    def copy_contents(self, old: Tournament, *, as_drafts: bool) -> int:
        return copies.copy_questions(old, self.tournament, as_drafts)

    def copy_notes(self, old: Tournament, *, as_drafts: bool) -> list[str]:
        return copies.copy_notes(old, self.tournament, as_drafts)

    @classmethod
    def with_closes_to_note(cls) -> QuerySet[Tournament]:
        return closes.with_closes_to_note()

    def note_closes(self) -> None:
        closes.note_closes(self.tournament)

    def work(self) -> QuerySet[Forecast]:
        return Forecast.objects.filter(NOT_BY_A_HOST, entrant__tournament=self.tournament)

    def work_counts(self, entrants: Sequence[Entrant]) -> tuple[dict[int, int], int]:
        return boards.answered_counts(self.tournament, entrants)

    def bundle_rows(self) -> int:
        return size.bundle_rows(self.tournament)

    def most_bundle_rows(self) -> int:
        return size.most_bundle_rows(self.tournament)

    def too_large_message(self, *, too_many_rows: bool) -> str:
        return size.too_large_message(self.tournament, too_many_rows)

    def size_text(self, opened_questions: int) -> str:
        return counted(opened_questions, "question")

    def with_current_subject(self, terms: Terms) -> Terms:
        return replace(terms, questions=current_questions(self.tournament))

    def with_stored_subject(self, terms: Terms, board: Board) -> Terms:
        return replace(
            terms, questions=ended_questions(self.tournament, board.questions, terms.rules.checkpoints)
        )

    def sheet(self, terms: Terms, entrants: NDArray[np.int64], on_progress: Progress) -> Sheet:
        return Sheets(self.tournament, [terms], on_progress).of(terms, entrants)

    def score_boards(self, by_scope: dict[str, Terms], run: Run) -> dict[str, Scored]:
        return boards.score_boards(self.tournament, by_scope, run)

    def board_size(self, board: Board) -> int:
        return len(board.questions)

    def has_sheet(self, board: Board) -> bool:
        return bool(board.questions)

    def crowd_of(self, board: Board, still_working: Callable[[], None]) -> dict[str, Any]:
        return {
            "crowd": track_record(board, still_working),
            "crowd_scores": board_scores(board, still_working),
        }

    def follow_entrants(self) -> None:
        queue_crowd(self.tournament)

    def break_down(self, explained: Explanation, entrant: Entrant, terms: Terms) -> Explanation:
        if explained.score is None or not terms.questions:
            return explained
        return replace(explained, steps=steps_of(explained.board, explained.mechanism.name, entrant, terms))

    def checklist(self) -> QuestionsChecklist:
        return QuestionsChecklist(self.tournament)

    def winding_up(self) -> QuestionsWindingUp:
        return QuestionsWindingUp(self.tournament)

    def sealed_forecasts(
        self, terms: Terms, entrants: NDArray[np.int64], still_working: Callable[[], None]
    ) -> tuple[NDArray[np.int32], Points, None]:
        return *sealing.sealed_forecasts(self.tournament, terms, entrants, still_working), None

    def receipt(self, public: PublicSeal, entrant: Entrant) -> Receipt:
        return sealing.receipt(public, entrant)

    def changes_since(self, sealed: Terms) -> list[str]:
        return sealing.changes_since(self.tournament, sealed)
