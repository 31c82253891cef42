"""Penalised regressions of outcomes on a panel, for all the fits of one question at once.

A panel of K starts from equal weights, and pays K/2 · Σ (weight − 1/K)² for leaving them, on top of half
the squared errors (linear) or the log loss (logistic). There is no intercept: features are centred on
the neutral forecast, so that swapping Yes and No mirrors the fit.

The fits are solved in the dual, with one unknown a question. A fit that leaves out one member then
differs from the whole panel's by one outer product, and a Newton step for all of them is a few matrix
products. All of the arithmetic is portable, so a published fit can be redone exactly.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .grid import Floats
from .portable import exp, multiplier, row_sums

Operator = Callable[[Floats], Floats]

TOLERANCE = 1e-13  # on each dual, far below the grid's step
MOST_STEPS = 200
CHUNK_CELLS = 2**15


def predict_held_out(
    features: Floats, outcomes: Floats, held_out: int, left_out: NDArray[np.int64], logistic: bool
) -> tuple[float, Floats]:
    """The whole panel's prediction for one question, and the panel's without each of `left_out`.

    `features` is (questions, members). The held-out question's outcome is never read.
    """
    questions, size = features.shape
    trains = np.arange(questions) != held_out
    targets, sums = np.where(trains, outcomes, 0), row_sums(features).T
    times_gram = _times_gram(features)

    def fit(dropped: Floats, members: int, start: Floats) -> tuple[Floats, Floats]:
        def kernel(duals: Floats) -> Floats:
            products = times_gram(duals)
            products -= _dots(duals, dropped) * dropped
            products /= members
            return products

        return _newton(kernel, (sums - dropped) / members, targets, trains, start, logistic)

    duals, whole = fit(np.zeros((1, questions)), size, np.zeros((1, questions)))
    predictions, step = np.empty(len(left_out)), max(1, CHUNK_CELLS // questions)
    for start in range(0, len(left_out), step):
        dropped = np.ascontiguousarray(features.T[left_out[start : start + step]])
        _, fitted = fit(dropped, size - 1, duals.repeat(len(dropped), 0))
        predictions[start : start + step] = fitted[:, held_out]
    return float(whole[0, held_out]), predictions


def _times_gram(features: Floats) -> Operator:
    """Multiplies by `features @ features.T`, which is not formed for a small panel on many questions."""
    questions, size = features.shape
    back = multiplier(features.T)
    if questions < 2 * size:
        return multiplier(back(features))
    forth = multiplier(features)
    return lambda duals: back(forth(duals))


def _newton(
    kernel: Operator,
    offsets: Floats,
    targets: Floats,
    trains: NDArray[np.bool_],
    duals: Floats,
    logistic: bool,
) -> tuple[Floats, Floats]:
    """Duals (fits, questions) that equal their own residuals, which is the optimum, and the predictions."""

    def evaluate(duals: Floats) -> tuple[Floats, Floats]:
        scores = offsets + kernel(duals)
        predictions = 1 / (1 + exp(-scores.clip(-700, 700))) if logistic else 0.5 + scores
        return predictions, (targets - predictions) * trains - duals

    predictions, gaps = evaluate(duals)
    for _ in range(MOST_STEPS):
        sizes = _dots(gaps, gaps)
        unsettled = sizes > TOLERANCE * TOLERANCE * len(targets)
        if not unsettled.any():
            break
        roots: Floats = np.sqrt(predictions * (1 - predictions) if logistic else 1.0) * trains
        precision = 1e-5 if logistic else 1e-14  # the linear fit is one exact step
        step = (gaps - roots * _solve(kernel, roots, roots * kernel(gaps), precision)) * unsettled
        # Far from the optimum a full step can overshoot: halve it for each fit that it makes worse.
        for _ in range(40):
            predictions, gaps = evaluate(duals + step)
            worse = _dots(gaps, gaps) > np.maximum(sizes, 1e-16)
            if not worse.any():
                break
            step *= np.where(worse, 0.5, 1)
        duals = duals + step
        if sizes.max() < 1e-20:  # that step reached the limit of float precision
            break
    return duals, predictions


def _solve(kernel: Operator, roots: Floats, right: Floats, precision: float) -> Floats:
    """Conjugate gradients on (I + roots · kernel · roots) x = right, a system a row."""
    solution, residual, direction = np.zeros_like(right), right.copy(), right.copy()
    size = _dots(residual, residual)
    enough, tiny = np.maximum(size * precision * precision, 1e-32), np.finfo(float).tiny
    for _ in range(MOST_STEPS):
        if (size <= enough).all():
            break
        image = direction + roots * kernel(roots * direction)
        length = size / (_dots(direction, image) + tiny)
        solution += length * direction
        residual -= length * image
        size, previous = _dots(residual, residual), size
        direction = residual + size / (previous + tiny) * direction
    return solution


def _dots(left: Floats, right: Floats) -> Floats:
    return row_sums(left * right)
