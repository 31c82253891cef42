"""How this format answers what the rest of the app asks of it."""

from collections.abc import Collection
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from competitions.models import Forecast, Tournament
from competitions.tables.problems import counted
from scoring import registry

from ..base import Format
from . import closes, copies, rules, settings, size
from .checkpoints import any_has_begun
from .pages import QuestionsPages


class QuestionsFormat(Format):
    name = Tournament.Format.QUESTIONS
    pages = QuestionsPages
    defaults = {"mechanism": registry.RECOMMENDED}
    own_defaults = {}
    ends_at_deadline = False
    answers_before_joining = True
    scores_every_entry = True

    def own_settings(self) -> dict[str, Any]:
        return {}

    def save_own_settings(self, values: dict[str, Any]) -> dict[str, list[Any]]:
        return {}

    def check_settings(self) -> None:
        """Questions can run with all of them."""

    def follow_settings(self, before: Tournament, changed: Collection[str]) -> None:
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
        return Forecast.objects.filter(entrant__tournament=self.tournament)

    def bundle_rows(self) -> int:
        return size.bundle_rows(self.tournament)

    def most_bundle_rows(self) -> int:
        return size.most_bundle_rows(self.tournament)

    def too_large_message(self, *, too_many_rows: bool) -> str:
        return size.too_large_message(self.tournament, too_many_rows)

    def size_text(self, opened_questions: int) -> str:
        return counted(opened_questions, "question")
