"""What a test set still needs before it can be sealed. For hosts alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from competitions.core.errors import Fault
from competitions.models import Tournament

from .solutions import has_solution, row_counts, solution_of
from .waiting import any_is_waiting


@dataclass(frozen=True)
class SolutionChecklist:
    tournament: Tournament

    @cached_property
    def rows(self) -> dict[str, int] | None:
        """How many rows the solution has of each usage, or None with no solution."""
        return row_counts(solution_of(self.tournament)) if has_solution(self.tournament) else None

    @property
    def obstacles(self) -> list[Fault]:
        if self.rows is not None and not self.tournament.test_set.deadline_passed:
            return [Fault("solution", "deadline_ahead", "Wait for the deadline.")]
        if faults := list(self.target_faults()):
            return faults
        if any_is_waiting(self.tournament):
            message = "Submissions that arrived in time are still being read. Try again in a minute."
            return [Fault("solution", "submissions_waiting", message)]
        if not self.tournament.test_set.opened_at:
            return [Fault("solution", "not_opened", "Open the private board. Starting the review does that.")]
        return []

    def target_faults(self) -> Iterator[Fault]:
        """Why the targets cannot rank anyone yet."""
        if self.rows is None:
            yield Fault("solution", "no_solution", "Upload the solution.")
        elif not self.rows["private"]:
            yield Fault("solution", "no_private_targets", "Every private target is blank. Fill them in.")
        elif self._has_one_class():
            title = self.tournament.test_set.ranked_by.title
            message = f"{title} needs both classes among the deciding rows. Fill in more targets."
            yield Fault("solution", "one_class", message)

    def _has_one_class(self) -> bool:
        """Whether blanks have left too little for the metric, so that everyone would tie."""
        solution = solution_of(self.tournament).scored
        if not solution.metric.needs_both_classes:
            return False
        targets = np.asarray(solution.targets)[solution.rows[self.tournament.final_scope]]
        return bool((targets == targets[0]).all(0).any())
