"""The simulated tournament that the site's benchmarks play. Every entrant has answered every question."""

import numpy as np

SLUG = "simulated"
QUESTIONS = 200
NUMBERS = range(1, QUESTIONS + 1)
ENTRANTS = 10_000
CLIENTS = 50

_rng = np.random.default_rng(0)
CHANCES = _rng.uniform(0.05, 0.95, QUESTIONS)
HAPPENED = dict(zip(NUMBERS, (_rng.random(QUESTIONS) < CHANCES).tolist(), strict=True))


def is_private(number: int) -> bool:
    """The last 40 are public, since they are resolved one by one, and a public one moves both boards."""
    return number % 4 == 0 and number <= QUESTIONS - 40


def outcome_of(number: int) -> str:
    return "yes" if HAPPENED[number] else "no"


def size(entrants: int = ENTRANTS) -> str:
    return f"{QUESTIONS} × {entrants:,} (simulated)"


def name_of(entrant: int) -> str:
    return f"sim{entrant:06}"
