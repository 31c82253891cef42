"""The questions that keep a tournament from being sealed. For hosts alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from django.utils import timezone

from competitions.core.errors import Fault
from competitions.jobs.runs import unfinished_run
from competitions.models import Question, Run, Tournament
from competitions.publishing.checklist import NAMED

from .status import UNOPENED, forecasting_status

NO_PRIVATE_QUESTIONS = "Private questions alone decide the winner, and there are none. Add some."


@dataclass(frozen=True)
class QuestionsChecklist:
    tournament: Tournament

    @cached_property
    def _without_ending(self) -> list[Question]:
        questions = self.tournament.questions.filter(resolution=None).defer("description")
        # A host who chose “Finish” has agreed to leave the drafts out, of any later seal too.
        left_out = self.tournament.sealed_at or unfinished_run(self.tournament, Run.Kind.FINISH)
        return list(questions.filter(draft=False) if left_out else questions)

    @cached_property
    def unopened(self) -> list[Question]:
        now = timezone.now()
        return [q for q in self._without_ending if forecasting_status(q, self.tournament, now) in UNOPENED]

    @cached_property
    def unresolved(self) -> list[Question]:
        unopened = set(self.unopened)
        return [question for question in self._without_ending if question not in unopened]

    @property
    def hosts_only(self) -> list[Question]:
        """The unresolved questions whose outcome only the hosts know, until they close."""
        return [question for question in self.unresolved if question.hosts_only_outcome]

    @property
    def without_outcome(self) -> list[Question]:
        return [question for question in self.unresolved if not question.hosts_only_outcome]

    @cached_property
    def has_questions(self) -> bool:
        return self.tournament.questions.exists()

    @cached_property
    def lacks_private_questions(self) -> bool:
        private_alone = self.tournament.final_scope == Tournament.FinalScope.PRIVATE
        return private_alone and not self.tournament.questions.filter(private=True).exists()

    @property
    def obstacles(self) -> list[Fault]:
        return list(self._obstacles())

    def _obstacles(self) -> Iterator[Fault]:
        if not self.has_questions:
            yield Fault("questions", "no_questions", "This tournament has no questions.")
        if self.lacks_private_questions:
            yield Fault("questions", "no_private_questions", NO_PRIVATE_QUESTIONS)
        if self.without_outcome:
            message = f"Resolve or annul every question. Still waiting: {_keys(self.without_outcome)}."
            yield Fault("questions", "unresolved_questions", message)
        if self.hosts_only:
            message = (
                f"Wait for these questions to close, or resolve them as known now: {_keys(self.hosts_only)}."
            )
            yield Fault("questions", "hosts_only_outcomes", message)
        if self.unopened:
            message = f"Delete the questions that have not opened, or let them run: {_keys(self.unopened)}."
            yield Fault("questions", "unopened_questions", message)


def _keys(questions: list[Question]) -> str:
    more = f" and {len(questions) - NAMED:,} more" if questions[NAMED:] else ""
    return ", ".join(question.key for question in questions[:NAMED]) + more
