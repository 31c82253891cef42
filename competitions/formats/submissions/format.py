"""How this format answers what the rest of the app asks of it."""

from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from competitions.models import Submission, TestSet, Tournament
from scoring.results import limits as bundle_limits

from ..base import Format
from . import rules, settings
from .deadline import note_deadline
from .pages import SubmissionsPages


class SubmissionsFormat(Format):
    name = Tournament.Format.TEST_SET
    pages = SubmissionsPages
    # With hundreds of rows to score, luck is small, and peers add nothing.
    defaults = {"mechanism": "standard", "final_scope": Tournament.FinalScope.PRIVATE}
    own_defaults = settings.OWN_DEFAULTS
    ends_at_deadline = True
    answers_before_joining = False
    scores_every_entry = False

    def own_settings(self) -> dict[str, Any]:
        return {name: getattr(self.tournament.test_set, name) for name in self.own_defaults}

    def save_own_settings(self, values: dict[str, Any]) -> dict[str, list[Any]]:
        return settings.save_own_settings(self.tournament, values)

    def check_settings(self) -> None:
        settings.check_settings(self.tournament)

    def follow_settings(self, before: Tournament, changed: Collection[str]) -> None:
        settings.follow_settings(self.tournament, before, changed)

    def scoring_has_begun(self) -> bool:
        return self.work().exists()

    def rule_lines(self) -> list[tuple[str, str]]:
        return rules.rule_lines(self.tournament)

    def copy_contents(self, old: Tournament, *, as_drafts: bool) -> int:
        """A copy starts with no solution and no data files."""
        return 0

    @classmethod
    def with_closes_to_note(cls) -> QuerySet[Tournament]:
        return Tournament.objects.filter(test_set__deadline_passed=False, closes_at__lte=timezone.now())

    def note_closes(self) -> None:
        if self.tournament.is_past_deadline and not self.tournament.test_set.deadline_passed:
            note_deadline(self.tournament)

    def work(self) -> QuerySet[Submission]:
        return Submission.objects.filter(entrant__tournament=self.tournament)

    def bundle_rows(self) -> int:
        current = TestSet.objects.filter(tournament=self.tournament)
        return current.values_list("solution__cells", flat=True).first() or 0

    def too_large_message(self, *, too_many_rows: bool) -> str:
        return (
            "That would make this test set too large to publish. Its public and private rows times its "
            f"classes can be at most {bundle_limits.ROWS:,}. Times its entrants, they can be at most "
            f"{bundle_limits.CELLS:,}."
        )

    def size_text(self, opened_questions: int) -> str:
        return "a test set"
