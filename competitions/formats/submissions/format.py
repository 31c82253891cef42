"""How this format answers what the rest of the app asks of it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
from django.db.models import Count, F, Max, QuerySet
from django.utils import timezone
from numpy.typing import NDArray

from competitions.boards.explanations import Explanation
from competitions.boards.listing import ScoredBaseline
from competitions.boards.reading import LoadedBoard
from competitions.boards.scored import Scored
from competitions.models import Board, Entrant, Run, Scope, Submission, TestSet, Tournament, User
from competitions.people.access import Access
from scoring.analysis import Comparison, Uncertainty, bootstrap_finals, compare_finals
from scoring.finals import Finals
from scoring.results import Inputs, PublicSeal, Receipt, Terms
from scoring.results import limits as bundle_limits
from scoring.sheet import Sheet

from ..base import Format, GradeColumns, Points, Progress
from . import boards, rules, settings
from .baselines import baselines_on
from .checklist import SolutionChecklist
from .deadline import awaits_opening, note_deadline, open_private_board
from .finals import final_ids, finals_of, stored_finals
from .grades import grade_columns
from .merges import merge_submissions, require_within_quota
from .pages import SubmissionsPages
from .scores import cells_of
from .solutions import load_solution, solution_of
from .summaries import summarise
from .winding_up import SolutionWindingUp


class SubmissionsFormat(Format):
    name = Tournament.Format.TEST_SET
    pages = SubmissionsPages
    # With hundreds of rows to score, luck is small, and peers add nothing.
    defaults = {"mechanism": "standard", "final_scope": Tournament.FinalScope.PRIVATE}
    own_defaults = settings.OWN_DEFAULTS
    own_scoring_rules = settings.SCORING_RULES
    ends_at_deadline = True
    answers_before_joining = False
    hosts_can_answer = False  # they add baselines
    keeps_rank_history = False  # it has a board for each submission
    scores_every_entry = False
    longest_entry = bundle_limits.CELLS  # a solution is refused for its own size as it is read

    def own_settings(self) -> dict[str, Any]:
        return {name: getattr(self.tournament.test_set, name) for name in self.own_defaults}

    def save_own_settings(self, values: dict[str, Any]) -> dict[str, list[Any]]:
        return settings.save_own_settings(self.tournament, values)

    def check_settings(self) -> None:
        settings.check_settings(self.tournament)

    def follow_settings(self, before: Tournament, changed: Collection[str], host: User) -> None:
        settings.follow_settings(self.tournament, before, changed, host)

    def scoring_has_begun(self) -> bool:
        return self.work().exists()

    def rule_lines(self) -> list[tuple[str, str]]:
        return rules.rule_lines(self.tournament)

    def copy_contents(self, old: Tournament, *, as_drafts: bool) -> int:
        """A copy starts with no solution, data files or baselines."""
        return 0

    @classmethod
    def with_closes_to_note(cls) -> QuerySet[Tournament]:
        return Tournament.objects.filter(test_set__deadline_passed=False, closes_at__lte=timezone.now())

    def note_closes(self) -> None:
        if self.tournament.is_past_deadline and not self.tournament.test_set.deadline_passed:
            note_deadline(self.tournament)

    def private_is_open(self) -> bool:
        return self.tournament.test_set.opened_at is not None

    def awaits_opening(self) -> bool:
        return awaits_opening(self.tournament)

    def open_if_awaited(self, host: User) -> None:
        if awaits_opening(self.tournament):
            open_private_board(self.tournament, host=host)

    def keeps_targets_secret(self) -> bool:
        return self.tournament.test_set.secret_targets

    def takes_merges(self) -> bool:
        return self.tournament.test_set.original_deadline is None

    def check_merge(self, team: Entrant, other: Entrant) -> None:
        require_within_quota(self.tournament, team, other)

    def merge_work(self, team: Entrant, other: Entrant) -> None:
        merge_submissions(self.tournament, team, other)

    def work(self) -> QuerySet[Submission]:
        return Submission.with_late.filter(entrant__tournament=self.tournament, entrant__merged_into=None)

    def work_counts(self, entrants: Sequence[Entrant]) -> tuple[dict[int, int], int]:
        made = Submission.objects.filter(entrant__in=entrants).values_list("entrant")
        return dict(made.annotate(Count("pk"))), 1

    def bundle_rows(self) -> int:
        current = TestSet.objects.filter(tournament=self.tournament)
        return current.values_list(F("solution__cells") * F("finals"), flat=True).first() or 0

    def too_large_message(self, *, too_many_rows: bool) -> str:
        return (
            "That would make this test set too large to publish. The numbers in a submission (its public and "
            "private rows, times its columns of predictions), times the finals for each entrant, times the "
            f"entrants, can be at most {bundle_limits.CELLS:,}."
        )

    def size_text(self, opened_questions: int) -> str:
        return "a test set"

    def with_current_subject(self, terms: Terms) -> Terms:
        test_set = self.tournament.test_set
        if not (test_set.solution_id and test_set.deadline_passed and test_set.opened_at):
            return terms
        rules = replace(terms.rules, finals=test_set.finals)
        return replace(terms, rules=rules, solution=load_solution(test_set.solution_id).scored)

    def with_stored_subject(self, terms: Terms, board: Board) -> Terms:
        return boards.with_solution(self.tournament, terms, board.solution_id) if board.solution_id else terms

    def sheet(self, terms: Terms, entrants: NDArray[np.int64], on_progress: Progress) -> Sheet:
        return boards.sheet_of_finals(self.tournament, terms, entrants, lambda: on_progress(0))

    def score_boards(self, by_scope: dict[str, Terms], run: Run) -> dict[str, Scored]:
        return {
            scope: boards.score_board(self.tournament, scope, terms, run) for scope, terms in by_scope.items()
        }

    def board_size(self, board: Board) -> int:
        return board.row_count or 0

    def has_sheet(self, board: Board) -> bool:
        return board.solution_id is not None

    def is_of_best_scores(self, board: Board) -> bool:
        return board.scope == Scope.PUBLIC and board.row_count is not None and not board.solution_id

    def tries_behind(self, board: LoadedBoard, numbers: list[int]) -> dict[int, tuple[int, datetime]]:
        if not board.of_best_scores:
            return {}
        made = Submission.objects.filter(entrant__tournament=self.tournament, entrant__number__in=numbers)
        tries = made.values_list("entrant__number").annotate(Count("pk"), Max("made_at"))
        return {number: (count, last) for number, count, last in tries}

    def baselines(self, board: LoadedBoard) -> list[ScoredBaseline]:
        return baselines_on(self.tournament, board)

    def grade_columns(self, access: Access) -> GradeColumns:
        return grade_columns(access)

    def standard_intervals(
        self, terms: Terms, ranks: NDArray[np.int32], still_working: Callable[[], None]
    ) -> Uncertainty | None:
        assert terms.solution
        finals = stored_finals(final_ids(self.tournament), terms.solution, still_working)
        return bootstrap_finals(terms.solution, terms.rules.scope, finals, np.arange(len(ranks)), ranks)

    def break_down(self, explained: Explanation, entrant: Entrant, terms: Terms) -> Explanation:
        if not terms.solution:
            return explained
        return replace(explained, summary=summarise(entrant, terms.solution, terms.rules.scope))

    def checklist(self) -> SolutionChecklist:
        return SolutionChecklist(self.tournament)

    def winding_up(self) -> SolutionWindingUp:
        return SolutionWindingUp(self.tournament)

    def compare(
        self, terms: Terms, entrants: NDArray[np.int64], still_working: Callable[[], None]
    ) -> Comparison:
        if terms.solution is None:
            return super().compare(terms, entrants, still_working)
        finals = stored_finals(final_ids(self.tournament), terms.solution, still_working)
        return compare_finals(terms.solution, finals.without([*terms.excluded, *terms.barred]))

    def sealed_forecasts(
        self, terms: Terms, entrants: NDArray[np.int64], still_working: Callable[[], None]
    ) -> tuple[NDArray[np.int32], Points, Finals | None]:
        assert terms.solution
        finals = stored_finals(final_ids(self.tournament), terms.solution, still_working)
        inputs = Inputs.of_finals(terms, entrants, finals)
        return inputs.forecasts, {}, inputs.finals

    def receipt(self, public: PublicSeal, entrant: Entrant) -> Receipt:
        solution = solution_of(self.tournament).scored
        finals = (cells_of(final.data, solution) for final in finals_of(entrant))
        return public.receipt(entrant.number, ()).with_finals(finals)

    def changes_since(self, sealed: Terms) -> list[str]:
        return [] if sealed.solution == solution_of(self.tournament).scored else ["the solution"]
