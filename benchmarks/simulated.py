"""The simulated tournament that the site's benchmarks play. Every entrant has answered every question."""

from typing import NamedTuple

import numpy as np

SLUG = "simulated"
QUESTIONS = 200
NUMBERS = range(1, QUESTIONS + 1)
ENTRANTS = 10_000
CLIENTS = 50
FINISHED, BUSY_ENTRANT, UPDATES = "finished", 2, 100_000

_rng = np.random.default_rng(0)
CHANCES = _rng.uniform(0.05, 0.95, 5_000)
HAPPENED = dict(enumerate((_rng.random(len(CHANCES)) < CHANCES).tolist(), 1))


class Plan(NamedTuple):
    entrants: int = ENTRANTS
    questions: int = QUESTIONS
    checkpoints: int = 1  # with more, every question has closed, and everyone has updated twice
    distributions: bool = False  # of five points each, on a range of 0 to 100

    def __str__(self) -> str:
        kind, checkpoints = " distributions" * self.distributions, f" × {self.checkpoints} checkpoints"
        return (
            f"{self.questions:,}{kind} × {self.entrants:,}{checkpoints * (self.checkpoints > 1)} (simulated)"
        )

    @property
    def numbers(self) -> range:
        return range(1, self.questions + 1)

    def is_private(self, number: int) -> bool:
        """The last fifth are public: they are resolved one by one, and a public one moves both boards."""
        return number % 4 == 0 and number <= self.questions * 4 // 5

    def outcome_of(self, number: int) -> str:
        if self.distributions:
            return f"{100 * CHANCES[number - 1]:.1f}"
        return "yes" if HAPPENED[number] else "no"


def name_of(entrant: int) -> str:
    return f"sim{entrant:06}"


def solution_text(rows: int, width: int) -> str:
    """A test set's, of yes or no, or else of so many classes."""
    targets = [f"c{at}" for at in range(width)] if width > 1 else ["0", "1"]
    lines = (
        f"{row},{targets[row % len(targets)]},{'Private' if row % 3 else 'Public'}" for row in range(rows)
    )
    return "\n".join(["id,target,Usage", *lines])
