"""What scored forecasts add up to."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from statistics import fmean
from typing import TypeVar

from scoring.kinds.text import folded

from ..formats.questions.calls import CalibrationBin, calibration
from .forecasts import ScoredForecast

MOST_PERIODS = 36
# From a day to the start of its period, the shortest period first.
PERIODS: dict[str, Callable[[date], date]] = {
    "day": lambda day: day,
    "month": lambda day: day.replace(day=1),
    "year": lambda day: day.replace(month=1, day=1),
}

Key = TypeVar("Key")


@dataclass(frozen=True)
class Accuracy:
    """Mean losses. All but the first two fields are of the forecasts that had a crowd to compare with."""

    forecasts: int
    loss: float | None
    compared: int
    compared_loss: float | None
    crowd_loss: float | None
    beat_crowd: int

    @property
    def lead(self) -> float | None:
        """How much lower the loss is than the crowd's."""
        if self.crowd_loss is None or self.compared_loss is None:
            return None
        return self.crowd_loss - self.compared_loss


@dataclass(frozen=True)
class Figures:
    accuracy: Accuracy
    calibration: list[CalibrationBin]
    period: str
    over_time: list[tuple[date, Accuracy]]  # by the first day of each period, in UTC
    topics: list[tuple[str, Accuracy]]  # the most answered first


def figures_of(forecasts: Sequence[ScoredForecast]) -> Figures:
    days = {each.at.date() for each in forecasts}
    period = next(
        (name for name, start in PERIODS.items() if len({*map(start, days)}) <= MOST_PERIODS), "year"
    )
    periods = _grouped(forecasts, lambda each: PERIODS[period](each.at.date()))
    # Two hosts may write one topic in different letter cases.
    alike = {topic: folded(topic) for topic in {each.topic for each in forecasts}}
    topics = _grouped(forecasts, lambda each: alike[each.topic]).values()
    return Figures(
        accuracy=_accuracy(forecasts),
        calibration=calibration(
            (each.shape, each.forecast, each.shape.outcome_units(each.outcome)) for each in forecasts
        ),
        period=period,
        over_time=[(start, _accuracy(periods[start])) for start in sorted(periods)],
        topics=sorted(
            ((group[0].topic, _accuracy(group)) for group in topics),
            key=lambda each: (-each[1].forecasts, each[0]),
        ),
    )


def _accuracy(forecasts: Sequence[ScoredForecast]) -> Accuracy:
    compared = [(each.loss, each.crowd_loss) for each in forecasts if each.crowd_loss is not None]
    return Accuracy(
        forecasts=len(forecasts),
        loss=fmean(each.loss for each in forecasts) if forecasts else None,
        compared=len(compared),
        compared_loss=fmean(own for own, _ in compared) if compared else None,
        crowd_loss=fmean(crowd for _, crowd in compared) if compared else None,
        beat_crowd=sum(own < crowd for own, crowd in compared),
    )


def _grouped(
    forecasts: Iterable[ScoredForecast], key: Callable[[ScoredForecast], Key]
) -> dict[Key, list[ScoredForecast]]:
    groups = defaultdict(list)
    for each in forecasts:
        groups[key(each)].append(each)
    return groups
