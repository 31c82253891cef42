"""Scoring a sheet under every mechanism, into what a board stores."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import scoring
from scoring.results import Terms
from scoring.sheet import Sheet

from .. import signals
from ..core.conf import setting
from ..jobs.runs import keep_lease
from ..models import Run
from ..models.boards import FLOATS, INTEGERS


@dataclass(frozen=True)
class Scored:
    fields: dict[str, Any]  # from `board_fields`
    answered: bytes
    rankings: list[dict[str, object]]
    refusals: dict[str, str]
    device: str


def board_fields(terms: Terms, **of_format: Any) -> dict[str, Any]:
    """The fields in which a `Board` keeps its terms. The format gives those of their subject."""
    shared = {"options": terms.rules.options, "excluded": terms.excluded, "barred": list(terms.barred)}
    return shared | {"questions": [], "topics": []} | of_format


def score_sheet(sheet: Sheet, fields: dict[str, Any], run: Run, *, explained: bool = True) -> Scored:
    """Score a sheet under every mechanism.

    Unless its rows will be `explained` one by one, only a mechanism with an account keeps its workings.
    """
    keep_lease(run)
    signals.before_scoring.send(Run, sheet=sheet)
    results = scoring.score_all(sheet, fields["options"], device=setting("DEVICE"))
    scores = {name: result for name, result in results.items() if not isinstance(result, scoring.Refused)}
    if not explained:
        plain = [name for name in scores if not scoring.registry.get(name).account]
        scores |= {name: replace(scores[name], workings=None) for name in plain}
    standard = scores["standard"]
    return Scored(
        fields=fields,
        answered=standard.answered.astype(INTEGERS).tobytes(),
        rankings=[ranking_fields(name, result) for name, result in scores.items()],
        refusals={name: str(result) for name, result in results.items() if name not in scores},
        device=_device_used(standard),
    )


def _device_used(scores: "scoring.Scores") -> str:
    from scoring.kernels.devices import faults  # it imports torch, which a web process never needs

    return "cpu, because the GPU failed" if faults and scores.device == "cpu" else scores.device


def ranking_fields(mechanism: str, result: "scoring.Scores") -> dict[str, object]:
    listed = np.flatnonzero(~np.isnan(result.scores))
    ranks, size = result.ranks[listed].astype(np.int64), len(result.scores)
    order = np.sort(np.where(ranks, ranks, size + 1) * size + listed) % size  # by rank, with guests last
    return {
        "mechanism": mechanism,
        "options": result.options,
        "order": order.astype(INTEGERS).tobytes(),
        "scores": result.scores[order].astype(FLOATS).tobytes(),
        "ranks": result.ranks.astype(INTEGERS).tobytes(),
        "workings": result.workings.to_bytes() if result.workings else None,
    }
