"""Made-up questions, and entrants who report the true chance plus noise."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

import numpy as np

from scoring.kinds import Choice, Distribution, Shape
from scoring.kinds.binary import Binary

from ..formats.questions.files.history import ForecastRow, History
from ..formats.questions.files.questions import QuestionSpec
from ..formats.questions.files.tournament import TournamentFiles
from ..tables.source import Source
from ..tables.writing import write_csv

ANIMALS = (
    "Badger Wren Hedgehog Otter Kestrel Dormouse Heron Stoat Linnet Hare Newt Rook Vole Nightjar Marten Toad "
    "Swift Mole Owl Weasel Curlew Shrew Jackdaw Adder Teal Fox Dipper Rabbit Magpie Squirrel Pipit Frog"
)
NAMES = ANIMALS.split()
NOISE = np.linspace(0.15, 2.5, len(NAMES))  # in log-odds, so the first are the most skilled
PLACES = ["the east field", "the orchard", "the river bank", "the old wall", "the north hedge", "the pond"]
EVENTS = [
    "Will frost reach {}?",
    "Will brambles flower at {}?",
    "Will a fox den at {}?",
    "Will wind fell a tree at {}?",
]
SPRING = ["the blackthorn flower", "the swallows come back", "the first lamb be born", "the frogs spawn"]
SUMMER = ["the strawberries ripen", "the brook run dry", "the bees swarm", "the barley turn"]
HARVEST = ["the plums ripen", "the first apples fall", "the hay be in", "the geese leave"]
FEASTS = ["the fair", "the full moon", "the next storm", "market day", "the village supper"]
CROPS = Choice(("Blackberries", "Sloes", "Rose hips"))
RAIN = Distribution(lower=Decimal(0), upper=Decimal(200), unit="mm")
DAY = timedelta(days=1)
OPEN_DAYS = 50
WHY = "Simulated reasoning: the last three seasons point this way, and the ground is wetter than usual."


def season(now: datetime) -> TournamentFiles:
    """Questions open one after another, and entrants follow each one's drifting chance."""
    random = np.random.default_rng(11)
    titles = [event.format(place) for place in PLACES for event in EVENTS]
    asked: list[tuple[str, Shape]] = [(title, Binary()) for title in titles[:18]]
    asked[15:15] = [("Which will crop best this year?", CROPS), ("How much rain will fall next month?", RAIN)]
    specs, forecasts = [], []
    for index, (title, shape) in enumerate(asked):
        opens_at = now - DAY * (125 - 5 * index if index < 13 else 42 - 3 * (index - 13))
        closes_at = opens_at + DAY * (OPEN_DAYS + 20 * (index >= 13))
        drift = random.normal(0, 0.9) + np.cumsum(random.normal(0, 0.22, OPEN_DAYS))
        happened = "yes" if random.random() < _chance(drift[-1]) else "no"
        ended = {"outcome": happened, "resolved_at": closes_at} if closes_at < now else {}
        times = {"opens_at": opens_at, "closes_at": closes_at}
        specs.append(QuestionSpec(f"q{index + 1}", title, shape, **times, **ended))  # type: ignore[arg-type]
        for entrant, noise in enumerate(NOISE):
            lean = random.normal(0, noise)
            days = [random.uniform(0, 2), *np.sort(random.uniform(2, OPEN_DAYS, 4))]
            for day in (each for each in days if opens_at + DAY * each < now):
                numbers = _numbers(shape, drift[int(day)] + lean + random.normal(0, noise / 3))
                why, made_at = WHY * (entrant == index % 7), opens_at + DAY * day
                forecasts.append(ForecastRow(entrant, index, shape.forecast_units(numbers), made_at, why))
    forecasts.sort(key=lambda each: each[:2])
    return _files(specs, forecasts, NAMES, checkpoints=10)


def cup(events: list[str], entrants: int, closes_at: datetime) -> TournamentFiles:
    """A finished tournament of the first few entrants. Each has the same skill in every cup."""
    random, noises = np.random.default_rng(entrants), np.random.default_rng(5).permutation(NOISE)
    titles = [f"Will {event} before {feast}?" for feast in FEASTS for event in events]
    odds = random.normal(0, 1.1, len(titles))
    outcomes = np.where(random.random(len(titles)) < _chance(odds), "yes", "no")
    specs = [
        QuestionSpec(
            f"q{at + 1}", title, Binary(), str(outcomes[at]), closes_at=closes_at, private=at % 4 == 3
        )
        for at, title in enumerate(titles)
    ]
    forecasts = [
        ForecastRow(
            entrant, at, Binary().forecast_units(_numbers(Binary(), each + random.normal(0, noise))), None
        )
        for entrant, noise in enumerate(noises[:entrants])
        for at, each in enumerate(odds)
    ]
    return _files(specs, forecasts, NAMES[:entrants])


@dataclass(frozen=True)
class TestSetFiles:
    solution: Source
    data_files: list[Source]
    submissions: list[tuple[str, list[Source]]]  # an entrant's name, and their tries


def test_set() -> TestSetFiles:
    random, rows = np.random.default_rng(3), 600
    features = random.uniform([2, 10, 0], [12, 90, 30], (2 * rows, 3)).round(1)
    odds = (features - [7, 50, 15]) @ [0.45, 0.02, -0.09]
    ripened = (random.random(2 * rows) < _chance(odds)).astype(int).tolist()
    table = [[number, *row] for number, row in enumerate(features.tolist(), 1)]
    header, ids = ["id", "sun_hours", "rain_mm", "shade_metres"], range(rows + 1, 2 * rows + 1)
    usage = ["Public" if number % 3 == 0 else "Private" for number in ids]

    def tries(noise: float) -> list[Source]:
        spreads = noise * np.linspace(1.8, 1, random.integers(1, 5))
        chances = (_chance(odds[rows:] + random.normal(0, each, rows)).round(4).tolist() for each in spreads)
        return [_csv("submission.csv", ["id", "ripened"], zip(ids, each, strict=True)) for each in chances]

    return TestSetFiles(
        _csv("solution.csv", ["id", "ripened", "Usage"], zip(ids, ripened[rows:], usage, strict=True)),
        [
            _csv(
                "train.csv",
                [*header, "ripened"],
                ([*row, ripened[at]] for at, row in enumerate(table[:rows])),
            ),
            _csv("test.csv", header, table[rows:]),
        ],
        [(name, tries(0.4 + noise)) for name, noise in zip(NAMES[::-3], NOISE[::3], strict=True)],
    )


def _numbers(shape: Shape, odds: float) -> list[Decimal]:
    percent = int(np.clip(round(100 * _chance(odds)), 2, 98))
    if shape.has_points:
        middle = 40 + percent
        return [Decimal(each) for each in ("0.1", middle - 30, "0.5", middle, "0.9", middle + 45)]
    rest = (100 - percent) * 2 // 3
    return [Decimal(each) / 100 for each in (percent, rest, 100 - percent - rest)[: shape.width]]


def _chance(odds: Any) -> Any:
    return 1 / (1 + np.exp(-odds))


def _files(
    specs: list[QuestionSpec], forecasts: list[ForecastRow], names: list[str], checkpoints: int = 1
) -> TournamentFiles:
    return TournamentFiles(specs, names, [""] * len(names), names, History.of(forecasts), [], checkpoints)


def _csv(name: str, header: list[str], rows: Iterable[Sequence[Any]]) -> Source:
    return Source(name, "".join(write_csv(header, rows)).encode())
