"""What stands between a tournament and its seal. For hosts alone."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Literal

import numpy as np
from django.http import Http404
from django.template.defaultfilters import pluralize

from scoring.errors import CRASHED

from ..boards.reading import load_board
from ..core.errors import Fault
from ..formats.base import OwnChecklist, format_of
from ..jobs.runs import unfinished_run
from ..models import Review, Run, Tournament
from ..people.entrants import excluded_numbers
from .sealed_inputs import surplus_entrants

NAMED = 5  # questions that a refusal names


@dataclass(frozen=True)
class Lookalikes:
    members: list[int]  # entrant numbers
    shared: int
    distance: float
    usual: float
    remaining: list[int]  # the members who are neither disqualified nor removed
    decision: Literal["undecided", "keep", "disqualify"]

    @property
    def key(self) -> str:
        """An id made from the group's members, so that a decision cannot land on another group."""
        return sha256(repr(self.members).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Checklist:
    """The state of each step before the seal. Each costs a query only when it is asked for."""

    tournament: Tournament

    @cached_property
    def own(self) -> OwnChecklist:
        """The items that belong to the tournament's format."""
        return format_of(self.tournament).checklist()

    @cached_property
    def scoring(self) -> Literal["current", "pending", "failed"]:
        if unfinished_run(self.tournament, Run.Kind.SCORING):
            return "pending"
        scored = self.tournament.boards.filter(pk=self.tournament.private_board_id)  # type: ignore[misc]
        revision = scored.values_list("revision", flat=True).first() or 0
        return "current" if revision == self.tournament.revision else "failed"

    @cached_property
    def review(self) -> Review | None:
        return Review.objects.filter(tournament=self.tournament).first()

    @cached_property
    def review_state(self) -> Literal["missing", "pending", "stale", "current"]:
        if self.review and self.review.revision == self.tournament.revision:
            return "current"
        if unfinished_run(self.tournament, Run.Kind.REVIEW):
            return "pending"
        return "stale" if self.review else "missing"

    @cached_property
    def groups(self) -> list[Lookalikes]:
        """The latest review's groups of look-alikes, the undecided first."""
        if not self.review or not self.review.groups:
            return []
        gone, kept_with = set(excluded_numbers(self.tournament)), defaultdict(list)
        for kept in map(set, self.tournament.kept_groups.values_list("members", flat=True)):
            for member in kept:
                kept_with[member].append(kept)
        groups = []
        for found in self.review.groups:
            remaining = [member for member in found["members"] if member not in gone]
            settled = len(remaining) < 2 or any(
                kept.issuperset(remaining) for kept in kept_with[remaining[0]]
            )
            verdict: Literal["keep", "disqualify"] = "keep" if remaining == found["members"] else "disqualify"
            groups.append(
                Lookalikes(**found, remaining=remaining, decision=verdict if settled else "undecided")
            )
        return sorted(groups, key=lambda group: group.decision != "undecided")

    @property
    def undecided(self) -> int:
        return sum(group.decision == "undecided" for group in self.groups)

    @cached_property
    def below_coverage(self) -> list[int]:
        """Numbers of the entrants who answered too few of the deciding questions to be ranked."""
        if self.tournament.private_board_id is None:
            return []
        board = load_board(self.tournament.private_board_id)
        guests = np.flatnonzero((board.answered > 0) & (board.rankings["standard"].ranks == 0))
        barred = self.tournament.boards.values_list("barred", flat=True).get(pk=board.id)
        return np.setdiff1d(guests, barred).tolist()

    @cached_property
    def ranked(self) -> int:
        board_id = self.tournament.private_board_id
        return load_board(board_id).rankings["standard"].ranked if board_id else 0

    @cached_property
    def refusal(self) -> str:
        """Why the official mechanism has no ranking on the deciding board, if anyone is ranked there."""
        if self.scoring != "current" or not self.ranked:
            return ""
        assert self.tournament.private_board_id
        return load_board(self.tournament.private_board_id).refusals.get(self.tournament.mechanism, "")

    @property
    def standard_decides(self) -> bool:
        """Whether the standard rule decides, as it does if the mechanism refuses, but not if it crashes."""
        return self.refusal not in ("", CRASHED)

    @cached_property
    def obstacles(self) -> list[Fault]:
        """Every reason why sealing would be refused now."""
        return list(self._obstacles())

    def group_with(self, key: str) -> Lookalikes:
        for group in self.groups:
            if group.key == key:
                return group
        raise Http404("The latest review has no such group.")

    def _obstacles(self) -> Iterator[Fault]:
        yield from self.own.obstacles
        if surplus := surplus_entrants(self.tournament):
            message = f"This tournament is too large to publish. Remove {surplus:,} of those who forecast."
            yield Fault("entrants", "too_large", message)
        if self.scoring == "pending":
            yield Fault("scoring", "scoring_pending", "A scoring run has not finished yet.")
        if self.scoring == "failed":
            yield Fault("scoring", "scoring_failed", "Scoring has failed. Retry its run.")
        if self.review_state != "current":
            yield Fault("review", f"review_{self.review_state}", REVIEW_NEEDS[self.review_state])
        elif count := self.undecided:
            message = f"Keep or disqualify {count:,} group{pluralize(count)} of look-alike entrants."
            yield Fault("review", "undecided_groups", message)


REVIEW_NEEDS = {
    "missing": "Start the review of look-alike entrants.",
    "pending": "The review has not finished yet.",
    "stale": "The review is out of date. Start it again.",
}
