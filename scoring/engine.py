"""The calls that score. The kernels, and so torch, are imported on first use."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import frames, registry
from .errors import CRASHED, BadOption, Refused
from .mechanism import Mechanism, Tally
from .options import Options
from .scores import Scores, rank_lowest_first
from .sheet import Sheet, sheet_from_matrix
from .workings import Workings

if TYPE_CHECKING:
    from .kernels.loaded import LoadedSheet

T = TypeVar("T")
LossBlocks = Iterator[
    tuple[NDArray[np.int64], NDArray[np.int64]]
]  # questions by their place, and their losses

logger = logging.getLogger(__name__)


def score(
    forecasts: Any,
    outcomes: Any,
    mechanism: str = registry.RECOMMENDED,
    *,
    device: str = "auto",
    **options: Any,
) -> Scores:
    """Score an array, tensor or data frame of questions × entrants, in which NaN is a missed question.

    A data frame may also be long. Its outcomes are matched to it by label.
    """
    if not frames.is_frame(forecasts):
        return score_sheet(sheet_from_matrix(forecasts, outcomes), mechanism, device=device, **options)
    matrix, results, questions, entrants = frames.read(forecasts, outcomes)
    scores = score_sheet(sheet_from_matrix(matrix, results), mechanism, device=device, **options)
    workings = scores.workings and replace(scores.workings, labels=list(map(str, questions)))
    return replace(scores, entrants=entrants, workings=workings)


def score_sheet(
    sheet: Sheet, mechanism: str = registry.RECOMMENDED, *, device: str = "auto", **options: Any
) -> Scores:
    """Score under one mechanism. Every option is checked, and those of other mechanisms go unused."""
    chosen, cleaned = registry.get(mechanism), _clean(sheet, options)
    return _run(sheet, cleaned, device, lambda loaded: _score(loaded, chosen, cleaned))


def score_or_stand_in(sheet: Sheet, mechanism: str, options: Options) -> Scores:
    """As a result is decided: on the CPU, and by the standard rule where the mechanism refuses."""
    try:
        return score_sheet(sheet, mechanism, device="cpu", **options)
    except Refused:
        return score_sheet(sheet, "standard", device="cpu", **options)


def score_all(sheet: Sheet, options: Options, *, device: str = "auto") -> dict[str, Scores | Refused]:
    """Score under every mechanism, loading the sheet and finding its losses once.

    A plugin that crashes is logged and counted as refusing, so that it costs only its own ranking.
    """
    cleaned = _clean(sheet, options)

    def attempt(loaded: LoadedSheet, mechanism: Mechanism) -> Scores | Refused:
        try:
            scores = _score(loaded, mechanism, cleaned)
            json.dumps(scores.options)  # what cannot be stored must fail here, and not beside the others
            return scores
        except Refused as refusal:
            return Refused(str(refusal))  # a fresh one, whose traceback keeps no tensor alive
        except Exception as error:
            if mechanism in registry.BUILT_IN or isinstance(error, MemoryError):
                raise
            logger.exception("The %s mechanism failed on %s", mechanism.name, loaded.device)
        on_cpu = loaded.on_cpu()
        return Refused(CRASHED) if on_cpu is loaded else attempt(on_cpu, mechanism)

    def attempt_all(loaded: LoadedSheet) -> dict[str, Scores | Refused]:
        # Last first: a mechanism is listed after any that it builds on, and its pass serves both.
        found = [(name, attempt(loaded, each)) for name, each in reversed(registry.mechanisms().items())]
        return dict(reversed(found))

    return _run(sheet, cleaned, device, attempt_all)


def question_losses(
    sheet: Sheet, mechanism: str, *, device: str = "auto", **options: Any
) -> NDArray[np.int64]:
    """(questions, entrants): each loss as charged, in LOSS_SCALE units, summed over live checkpoints."""

    def collect(blocks: Callable[[], LossBlocks]) -> NDArray[np.int64]:
        whole = np.empty((len(sheet.questions), sheet.forecasts.shape[1]), np.int64)
        for questions, losses in blocks():
            whole[questions] = losses
        return whole

    return with_losses(sheet, mechanism, collect, device, options)


def with_losses(
    sheet: Sheet,
    mechanism: str,
    use: Callable[[Callable[[], LossBlocks]], T],
    device: str,
    options: Options,
    *,
    or_points: bool = False,
) -> T:
    """`question_losses` a few questions at a time and in any order: all at once they are twice the sheet."""
    chosen, cleaned = registry.get(mechanism), _clean(sheet, options)
    losses = chosen.question_losses or (chosen.question_points if or_points else None)
    if losses is None:
        raise BadOption("mechanism", f"{chosen.title} does not charge a loss on each question.")

    def work(loaded: LoadedSheet) -> T:
        admitted = _admit(loaded, chosen, cleaned)
        return use(lambda: admitted.labelled(losses(admitted, cleaned)))

    return _run(sheet, cleaned, device, work)


def on_device(sheet: Sheet, device: str, work: Callable[[LoadedSheet], T]) -> T:
    """For work that is no mechanism's, and takes no options."""
    return _run(sheet, _clean(sheet, {}), device, work)


def _clean(sheet: Sheet, options: Options) -> Options:
    """A sheet is built for its checkpoints, so that option can only agree with it."""
    cleaned = registry.clean_options(options)
    if cleaned["checkpoints"] not in (1, sheet.checkpoints):
        message = "Checkpoints take forecasts with times, and these were not gathered at that many."
        raise BadOption("checkpoints", message)
    return cleaned | {"checkpoints": sheet.checkpoints}


def _run(sheet: Sheet, options: Options, device: str, work: Callable[[LoadedSheet], T]) -> T:
    from .kernels.devices import run_on
    from .kernels.loaded import LoadedSheet

    return run_on(device, sheet.forecasts.size, lambda found: work(LoadedSheet(sheet, options, found)))


def _admit(loaded: LoadedSheet, mechanism: Mechanism, options: Options) -> LoadedSheet:
    """The sheet, where this mechanism can work on it."""
    try:
        registry.check_kinds(mechanism, options, {question.kind for question in loaded.sheet.questions})
    except BadOption as problem:
        raise Refused(str(problem)) from None
    return loaded.on_cpu() if mechanism.needs_cpu(options) else loaded


def _score(loaded: LoadedSheet, mechanism: Mechanism, options: Options) -> Scores:
    loaded = _admit(loaded, mechanism, options)
    tally = mechanism.compute(loaded, options)
    used = {option.name: options[option.name] for option in mechanism.options} | dict(tally.chosen)
    used |= {"checkpoints": options["checkpoints"]} if options["checkpoints"] > 1 else {}
    guests = (loaded.answered > 0) & ~loaded.field
    scored = loaded.field | guests if mechanism.scores_guests else loaded.field
    ranks = np.zeros(len(scored), np.int32)
    contenders = tally.totals[loaded.field]
    ranks[loaded.field] = rank_lowest_first(-contenders if tally.highest_total_wins else contenders)
    if tally.remainders is not None:
        finer = ranks.astype(np.int64) * (tally.remainders.max() + 1) + tally.remainders
        ranks[loaded.field] = rank_lowest_first(finer[loaded.field])
    return Scores(
        mechanism=mechanism.name,
        scores=np.where(scored, tally.scores, np.nan),
        ranks=ranks,
        answered=loaded.answered,
        guests=guests,
        totals=np.where(scored, tally.totals, 0),
        device=str(loaded.device),
        options=used,
        workings=_workings(loaded, mechanism, used, tally),
    )


def _workings(loaded: LoadedSheet, mechanism: Mechanism, used: Options, tally: Tally) -> Workings | None:
    if mechanism.explain is None:
        return None
    kinds = [question.maths for question in loaded.sheet.questions for _ in range(question.live)]
    return Workings(
        mechanism.name,
        dict(used),
        kinds,
        loaded.widths,
        loaded.sheet.outcomes,
        loaded.field,
        tally.details,
        loaded.live,
    )
