"""A few questions of one shape, small enough to work on in the cache."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ..grid import MISSED
from ..kinds import Shape

EXACT_TERMS = 2_048  # losses that a float64 adds with no rounding, in any order. No block has more turns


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
        """(turns, entrants). A miss is the neutral forecast, against `if_missed` if given.

        They are whole numbers in float64, which holds each exactly and is twice as quick as int64.
        """
        given = self.forecasts
        if self.has_gaps:
            shift = self.neutral - MISSED + (0 if if_missed is None else references - if_missed)
            # The sign bit, spread over the word, is a mask several times faster than torch.where.
            given = (given >> 31).bitwise_and_(shift).add_(given)
        errors = given.double().sub_(references)
        if errors.shape[1] > 1:
            return self.kind.losses(errors)
        lone = errors[:, 0]
        return torch.addcmul(lone.new_zeros(()), lone, lone, value=self.kind.loss_weight, out=lone)

    def log_losses(self, forecasts: Tensor, table: Tensor) -> Tensor:
        """Against the outcomes, from `log_loss_table`. A miss is the neutral forecast."""
        given = torch.where(forecasts == MISSED, self.neutral, forecasts) if self.has_gaps else forecasts
        chances = self.kind.chances(given, self.outcomes)
        return table.index_select(0, chances.flatten()).view(chances.shape)

    def charge_field_mean(
        self, losses: Tensor, field: Tensor, neutral: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The losses with each miss charged the mean of the field's answers, and those charges.

        With no answers it costs the neutral forecast's loss: `neutral`, or else its squared error.
        """
        answered = self.answered()
        means = divide_half_up(sum_rows(losses * (answered & field))[:, None], self.answerers.clamp(min=1))
        neutral = self.against_outcomes(self.neutral) if neutral is None else neutral.long()
        charges = torch.where(self.answerers > 0, means, neutral)
        return torch.where(answered, losses, charges.double()), charges[:, 0]

    def against_outcomes(self, units: Tensor) -> Tensor:
        return self.kind.losses((units - self.outcomes).long())


def sum_columns(losses: Tensor) -> Tensor:
    """Of a block's losses, as int64."""
    return losses.T.mv(losses.new_ones(len(losses))).long()


def sum_rows(losses: Tensor) -> Tensor:
    """As int64, a stretch at a time."""
    whole = losses.shape[1] - losses.shape[1] % EXACT_TERMS
    rest = losses[:, whole:].sum(1).long()
    return losses[:, :whole].unflatten(1, (-1, EXACT_TERMS)).sum(2).long().sum(1) + rest if whole else rest


def divide_half_up(sums: Tensor, counts: Tensor) -> Tensor:
    """The floor of a float64 quotient of whole numbers is exact, and far quicker than an integer division."""
    raised = sums + counts // 2
    return raised.div_(counts).floor_() if raised.is_floating_point() else raised // counts
