"""Forecasts for reading at a glance: a few words, and the room's answers as bars."""

from dataclasses import dataclass
from typing import NamedTuple

from scoring.grid import SCALE, Kept
from scoring.kinds import Distribution, Shape

from ...live.room import PARTS, Room
from ...models import Resolution
from ..questions.charts import value_axis

MOST_OPTIONS = 8  # that fit a screen
FLOOR, TALLEST = 88, 58  # in percent of the picture's height, as live/picture.html has it


class Said(NamedTuple):
    headline: str
    detail: str = ""


@dataclass(frozen=True)
class Bar:
    label: str
    figure: str
    size: float  # these three in percent of the picture
    x: float = 0
    y: float = 0
    happened: bool = False


@dataclass(frozen=True)
class Mark:
    label: str
    x: float

    @property
    def anchor(self) -> str:
        """A long label near an end must not run off the picture."""
        if len(self.label) <= 5 or 20 < self.x < 80:
            return "middle"
        return "start" if self.x < 50 else "end"


@dataclass(frozen=True)
class Picture:
    bars: list[Bar]
    ticks: list[Mark]
    room: Mark | None = None
    outcome: Mark | None = None
    unshown: int = 0  # options


def said(shape: Shape, forecast: Kept) -> Said:
    if isinstance(shape, Distribution):
        low, middle, high = shape.usual_values(forecast)
        return Said(
            shape.number_text(middle), f"likely {shape.grouped_text(low)} to {shape.number_text(high)}"
        )
    if shape.has_options:
        ranked = sorted(zip(shape.options, forecast, strict=True), key=lambda pair: -pair[1])
        first, *others = (f"{option} {units / SCALE:.0%}" for option, units in ranked[:3] if units)
        return Said(first, " · ".join(others))
    return Said(shape.forecast_text(forecast))


def picture_of(shape: Shape, room: Room, resolution: Resolution | None) -> Picture:
    outcome = resolution.outcome if resolution else ""
    if shape.has_options:
        bars = [
            Bar(option, f"{share:.0%}", round(100 * share, 1), happened=option == outcome)
            for option, share in zip(shape.options, room.shares, strict=True)
        ]
        shown = sorted(bars, key=lambda bar: (not bar.happened, -bar.size))[:MOST_OPTIONS]
        return Picture([bar for bar in bars if bar in shown], [], unshown=len(bars) - len(shown))
    bars = []
    for part, share in enumerate(room.shares):
        figure = f"{share:.0%}" if shape.has_points else f"{round(share * room.size):,}"
        size = round(TALLEST * share / max(room.shares), 1)
        if figure not in ("0", "0%"):
            bars.append(Bar("", figure, size, _across(part / PARTS), round(FLOOR - size, 1)))
    ticks = [Mark(label, _across(at)) for at, label in value_axis(shape).ticks]
    was = (
        Mark(f"It was {shape.outcome_text(outcome)}", _x(shape, shape.outcome_units(outcome)))
        if outcome
        else None
    )
    return Picture(bars, ticks, Mark("The room", _x(shape, tuple(room.middle))), was)


def _x(shape: Shape, rows: tuple[int, ...]) -> float:
    """Where in the range a value lies, or a curve's middle."""
    share = sum(row < SCALE / 2 for row in rows) / len(rows) if shape.has_points else rows[0] / SCALE
    return _across(share)


def _across(share: float) -> float:
    """The range leaves room at each end for half a bar."""
    return round(5 + 90 * share, 1)
