"""What running any experiment needs: checked sizes, a seed and progress."""

from collections.abc import Callable

import numpy as np

Progress = Callable[[int, int], None]  # (done, total)

MOST_TRIALS = 100_000


def no_progress(done: int, total: int) -> None:
    """For a caller who does not watch."""


def check_between(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least:,} to {most:,}, not {value:,}.")


def check_trials(trials: int) -> None:
    check_between("The number of trials", trials, 2, MOST_TRIALS)


def generator(seed: int, *stream: int) -> np.random.Generator:
    """Separate streams let one part of an experiment change without moving the others' draws."""
    check_between("The seed", seed, 0, 2**63 - 1)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=stream))
