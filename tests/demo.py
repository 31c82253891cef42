"""A simulated tournament of 40 entrants, with 14 of its 18 questions resolved."""

from datetime import timedelta
from decimal import Decimal

import numpy as np
from django.utils import timezone

from competitions.formats.questions.files.tournament import read_tournament
from competitions.formats.questions.imports import import_tournament
from competitions.models import Tournament
from competitions.tables.source import Source
from competitions.tables.writing import write_csv

ENTRANTS = 40
RESOLVED = 14
OPEN_FOR = timedelta(days=30)
PLACES = ["the east field", "the orchard", "the river bank", "the old wall", "the north hedge", "the pond"]
EVENTS = [
    "Will frost reach {} by Friday?",
    "Will brambles flower at {} this week?",
    "Will a fox visit {} tonight?",
]


def create_demo():
    random = np.random.default_rng(7)
    titles = [event.format(place) for place in PLACES for event in EVENTS]
    chances = random.uniform(0.1, 0.9, len(titles))
    happened = random.random(len(titles)) < chances
    noise = random.normal(size=(len(titles), ENTRANTS)) * np.linspace(0.03, 0.3, ENTRANTS)
    percents = np.rint(100 * np.clip(chances[:, None] + noise, 0.01, 0.99))

    questions = [
        (f"q{row + 1}", title, int(happened[row]) if row < RESOLVED else "", "yes" if row % 6 == 4 else "no")
        for row, title in enumerate(titles)
    ]
    forecasts = [
        (f"Simulated {column + 1:02}", f"q{row + 1}", Decimal(int(percent)) / 100)
        for (row, column), percent in np.ndenumerate(percents)
    ]
    files = read_tournament(
        _file(["forecaster", "question", "probability"], forecasts),
        _file(["question", "title", "outcome", "private"], questions),
    )
    return import_tournament(
        "demo",
        files,
        title="Briar Patch Weather (simulated)",
        simulated=True,
        visibility=Tournament.Visibility.LISTED,
        entry=Tournament.Entry.OPEN,
        closes_at=(timezone.now() + OPEN_FOR).replace(minute=0, second=0, microsecond=0),
    )


def _file(header, rows):
    return Source("demo.csv", "".join(write_csv(header, rows)).encode())
