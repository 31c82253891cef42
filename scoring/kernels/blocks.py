"""A few questions of one shape, small enough to work on in the cache."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ..grid import MISSED
from ..kinds import Shape


@dataclass(frozen=True)
class Block:
    """Each live checkpoint is scored as a question is, so its tensors have a *turn* for each."""

    kind: type[Shape]
    span: slice  # its turns, in the loaded sheet's working order
    forecasts: Tensor  # (turns, width, entrants) int32
    outcomes: Tensor  # (turns, width, 1) int32
    neutral: Tensor  # (width, 1) int32
    answerers: Tensor  # (turns, 1): how many of the field forecast each, or 0 where a checkpoint is thin
    has_gaps: bool
    live: int  # turns a question

    def only(self, columns: Tensor) -> "Block":
        return replace(
            self, forecasts=self.forecasts.gather(2, columns.expand(*self.forecasts.shape[:2], -1))
        )

    def by_question(self, turns: Tensor) -> Tensor:
        """Sums over each question's turns."""
        return turns if self.live == 1 else turns.unflatten(0, (-1, self.live)).sum(1)

    def by_turn(self, questions: Tensor) -> Tensor:
        return questions if self.live == 1 else questions[:, None].repeat(1, self.live, 1).flatten(0, 1)

    def answered(self) -> Tensor:
        """(turns, entrants)"""
        return self.forecasts[:, 0] != MISSED

    def losses(self, references: Tensor, if_missed: Tensor | None = None) -> Tensor:
        """(turns, entrants) int64. A miss is the neutral forecast, against `if_missed` if given."""
        errors = self.forecasts - references
        if self.has_gaps:
            shift = self.neutral - MISSED
            # The sign bit, spread over the word, is a mask several times faster than torch.where.
            errors += (self.forecasts >> 31) & (
                shift if if_missed is None else references - if_missed + shift
            )
        return self.kind.losses(errors.long())

    def charge_field_mean(self, losses: Tensor, field: Tensor) -> tuple[Tensor, Tensor]:
        """The losses with each miss charged the mean of the field's answers, and those charges."""
        answered = self.answered()
        means = divide_half_up(
            (losses * (answered & field)).sum(1, keepdim=True), self.answerers.clamp(min=1)
        )
        neutral = self.against_outcomes(self.neutral)
        charges = torch.where(self.answerers > 0, means, neutral)
        return torch.where(answered, losses, charges), charges[:, 0]

    def against_outcomes(self, units: Tensor) -> Tensor:
        return self.kind.losses((units - self.outcomes).long())


def divide_half_up(sums: Tensor, counts: Tensor) -> Tensor:
    return (sums + (counts >> 1)) // counts
