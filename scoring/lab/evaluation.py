"""The WOMAC paper's experiment: how well does a score on some questions predict loss on others?"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from .. import registry
from ..engine import score_sheet
from ..errors import Refused
from ..grid import MISSED, Floats
from ..options import Options
from ..sheet import Sheet
from ..threads import one_thread
from .running import Progress, check_between, no_progress
from .splits import FEWEST_ENTRANTS, Measures, Split, answered_losses
from .statistics import known, mean_of_known
from .topics import with_found_topics
from .verdicts import Verdict, of_splits

FEWEST_TRAINING = 2
MOST_SPLITS = 10_000
MOST_BOARDS = 2_000_000
PAPER_TEST = 10
PAPER_TRAIN = range(5, 41, 5)


@dataclass(frozen=True)
class Gap:
    """A correlation less standard's on the same split."""

    mean: float
    spread: float  # the standard deviation over splits
    ahead: float  # the share of splits on which it is above 0


@dataclass(frozen=True)
class Result:
    """Means over the splits. A correlation is positive when a better score goes with a lower later loss."""

    mechanism: str
    label: str  # with what a sweep varies, such as "WOMAC, k=0.3"
    options: dict[str, Any]
    entrants: int
    train: int
    splits: int  # those on which enough entrants could be compared
    pearson: float | None
    spearman: float | None
    pearson_gap: Gap | None
    spearman_gap: Gap | None
    winner_loss: float | None
    average_loss: float | None  # of all who were compared
    chosen_k: dict[str, float] | None  # under k=auto: p5, p25, p50, p75 and p95


@dataclass(frozen=True)
class Evaluation:
    questions: int
    entrants: int
    test: int
    splits: int
    seed: int
    results: list[Result]  # by field size, then training size, with standard first
    verdict: Verdict  # from the largest of each


class _Contender(NamedTuple):
    mechanism: str
    label: str
    options: dict[str, Any]


def sizes(questions: int, train: Sequence[int] = (), test: int | None = None) -> tuple[list[int], int]:
    """Check training and held-out sizes. Those not given are the paper's, up to all that are left."""
    if questions <= FEWEST_TRAINING:
        raise ValueError(f"An evaluation needs at least 3 resolved questions, and there are {questions}.")
    test = min(PAPER_TEST, questions // 3) if test is None else test
    check_between("The number of held-out questions", test, 1, questions - FEWEST_TRAINING)
    left = questions - test
    train = sorted(set(train)) or sorted({min(size, left) for size in PAPER_TRAIN})
    if train[0] < FEWEST_TRAINING or train[-1] > left:
        raise ValueError(
            f"Holding out {test} of {questions} resolved questions leaves {left}, "
            f"so each training size must be from {FEWEST_TRAINING} to {left}."
        )
    return train, test


@one_thread()
def evaluate(
    sheet: Sheet,
    *,
    train: Sequence[int] = (),
    test: int | None = None,
    splits: int = 150,
    seed: int = 0,
    mechanisms: Sequence[str] = registry.COMPARED,
    options: Options | None = None,
    ks: Sequence[float | str] = (),
    learners: Sequence[str] = (),
    field_sizes: Sequence[int] = (),
    find_topics: int | None = None,
    progress: Progress = no_progress,
) -> Evaluation:
    """Compare `mechanisms` with standard, on the same random splits. The last three sequences are sweeps.

    With `find_topics`, each training set is put in so many topics, from its own forecasts alone.
    """
    train, test = sizes(len(sheet.questions), train, test)
    check_between("The number of splits", splits, 1, MOST_SPLITS)
    sheet, fields = _field(sheet, field_sizes)
    options = {**(options or {}), **({} if find_topics is None else {"by_topic": True})}
    contenders = list(_contenders(sheet, mechanisms, options, {"k": ks, "learner": learners}))
    shape = (len(fields), splits, len(train), len(contenders))
    if np.prod(shape) > MOST_BOARDS:
        raise ValueError(f"That is over {MOST_BOARDS:,} boards. Ask for fewer splits, sizes or options.")
    losses, measures = answered_losses(sheet), np.empty((*shape, len(Measures._fields)))
    for done, (field, index) in enumerate(np.ndindex(shape[:2]), 1):
        split = Split(sheet, losses, test, fields[field], seed, index)
        measures[field, index] = [list(_measure(split, size, contenders, find_topics)) for size in train]
        progress(done, len(fields) * splits)
    results = [
        _result(contender, entrants, size, measures[f, :, t, c], measures[f, :, t, 0])
        for (f, entrants), (t, size), (c, contender) in product(
            enumerate(fields), enumerate(train), enumerate(contenders)
        )
    ]
    if not any(result.splits for result in results):
        raise ValueError(
            f"No split had {FEWEST_ENTRANTS} ranked entrants who also answered a held-out question."
        )
    spearman = {
        contender.label: measures[-1, :, -1, c, Measures._fields.index("spearman")]
        for c, contender in enumerate(contenders)
        if not registry.get(contender.mechanism).lottery
    }
    verdict = of_splits(spearman, train[-1], test)
    return Evaluation(len(losses), losses.shape[1], test, splits, seed, results, verdict)


def _field(sheet: Sheet, field_sizes: Sequence[int]) -> tuple[Sheet, list[int]]:
    present = (sheet.forecasts != MISSED).any(axis=0)
    columns = np.flatnonzero(present if sheet.barred is None else present & ~sheet.barred)
    if len(columns) < FEWEST_ENTRANTS:
        raise ValueError(
            f"An evaluation needs at least {FEWEST_ENTRANTS} entrants who forecast a resolved question, "
            f"and there are {len(columns)}."
        )
    for size in field_sizes:
        check_between("A field size", size, FEWEST_ENTRANTS, len(columns))
    return sheet.take(entrants=columns), sorted(set(field_sizes)) or [len(columns)]


def _contenders(
    sheet: Sheet, names: Sequence[str], options: Options, sweeps: dict[str, Sequence[Any]]
) -> Iterator[_Contender]:
    sweeps = {
        name: list(dict.fromkeys(registry.clean_options({name: value})[name] for value in values))
        for name, values in sweeps.items()
    }
    for mechanism in map(registry.get, dict.fromkeys(["standard", *names])):
        own = [option.name for option in mechanism.options]
        swept = [[(name, value) for value in sweeps[name]] for name in own if sweeps.get(name)]
        for chosen in product(*swept):
            cleaned = registry.clean_options({**options, **dict(chosen), "checkpoints": sheet.checkpoints})
            registry.check_kinds(mechanism, cleaned, {question.kind for question in sheet.questions})
            label = ", ".join([mechanism.title, *(f"{name}={value}" for name, value in chosen)])
            yield _Contender(mechanism.name, label, {name: cleaned[name] for name in own})


def _measure(
    split: Split, size: int, contenders: Sequence[_Contender], topics: int | None
) -> Iterator[Measures]:
    training = split.training(size)
    if topics is not None:
        training = with_found_topics(training, topics, contenders[0].options["min_coverage"])
    for mechanism, _, options in contenders:
        measures = Measures()
        with suppress(Refused):  # on sparse data, this split may leave too few entrants
            measures = split.measure(training, score_sheet(training, mechanism, device="cpu", **options))
        yield measures


def _result(contender: _Contender, entrants: int, train: int, own: Floats, standard: Floats) -> Result:
    pearson, spearman, winner_loss, average_loss, k = own.T
    gaps = [None, None] if contender.mechanism == "standard" else list(map(_gap, (own - standard).T[:2]))
    return Result(
        *contender,
        entrants=entrants,
        train=train,
        splits=len(known(average_loss)),
        pearson=mean_of_known(pearson),
        spearman=mean_of_known(spearman),
        pearson_gap=gaps[0],
        spearman_gap=gaps[1],
        winner_loss=mean_of_known(winner_loss),
        average_loss=mean_of_known(average_loss),
        chosen_k=_percentiles(known(k)) if contender.options.get("k") == "auto" else None,
    )


def _gap(differences: Floats) -> Gap | None:
    kept = known(differences)
    return Gap(float(kept.mean()), float(kept.std()), float((kept > 0).mean())) if len(kept) > 1 else None


def _percentiles(values: Floats) -> dict[str, float] | None:
    if not len(values):
        return None
    return {f"p{at}": float(np.percentile(values, at, method="nearest")) for at in (5, 25, 50, 75, 95)}
