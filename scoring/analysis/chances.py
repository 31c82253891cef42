"""Each entrant's chance of winning a lottery."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import registry
from ..engine import LossBlocks, question_losses, score_sheet, with_losses
from ..errors import BadOption
from ..grid import LOSS_SCALE
from ..lottery.draws import Pool
from ..mechanism import Odds
from ..options import rule_of
from ..scores import Scores
from ..sheet import Sheet


def odds(
    sheet: Sheet, mechanism: str = "elf", *, seed: int = 0, device: str = "auto", **options: Any
) -> Odds:
    """In the sheet's column order, with 0 outside the field. Raises `Refused` where scoring does."""
    lottery = registry.get(mechanism)
    if not lottery.lottery:
        raise BadOption("mechanism", f"{lottery.title} is not a lottery.")
    scores = score_sheet(sheet, mechanism, device=device, **options)
    return odds_of(sheet, scores, options, np.random.default_rng(seed))


def odds_of(sheet: Sheet, scores: Scores, options: dict[str, Any], rng: np.random.Generator) -> Odds:
    lottery, columns = registry.get(scores.mechanism), np.arange(len(scores.ranks))
    pool = pool_of(sheet, scores, registry.clean_options(options), columns, range(len(sheet.questions)))
    field, simulate = scores.ranks > 0, lottery.odds

    def play(blocks: Callable[[], LossBlocks]) -> Odds | None:
        """Unlike a draw, odds do not depend on the questions' order."""
        assert simulate
        return simulate(
            replace(pool, losses=lambda: (row[field] for _, rows in blocks() for row in rows)), rng
        )

    found = (
        with_losses(sheet, "standard", play, scores.device, _as_scored(options, scores)) if simulate else None
    )
    chances, errors = np.zeros((2, len(columns)))
    chances[pool.entrants] = found.chances if found else lottery.chances(pool.scores)
    errors[pool.entrants] = found.errors if found else 0
    return Odds(chances, errors, found.trials if found else 0)


def pool_of(
    sheet: Sheet,
    scores: Scores,
    options: dict[str, Any],
    entrants: NDArray[np.int64],
    questions: Sequence[int],
) -> Pool:
    """The ranked, under these numbers, before there is any randomness."""
    field, charged = scores.ranks > 0, _as_scored(options, scores)
    return Pool(
        options,
        entrants[field],
        scores.totals[field],
        scores.scores[field],
        questions,
        lambda: (row[field] for row in question_losses(sheet, "standard", device=scores.device, **charged)),
        scale=LOSS_SCALE * sheet.checkpoints,
    )


def _as_scored(options: dict[str, Any], scores: Scores) -> dict[str, Any]:
    """A plugin's lottery that takes no `rule` must get the squared errors that its totals add up."""
    return options | {"rule": rule_of(scores.options)}
