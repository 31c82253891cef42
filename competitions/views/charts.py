"""Small SVG charts, drawn by competitions/parts/chart.html."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

WIDTH, HEIGHT = 420, 260
LEFT, RIGHT, TOP, BOTTOM = 58, 404, 12, 214
LETTER, TITLE, GAP = 9, 14, 8  # the widths of a label's letter on a phone, an upright title and a space
COLOURS = 5

Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    """One axis of a chart. `start` is at the left or the bottom, and may be the larger end."""

    title: str
    start: float
    end: float
    ticks: Sequence[tuple[float, str]]

    @classmethod
    def spanning(
        cls,
        title: str,
        values: Iterable[float],
        *,
        label: Callable[[float], str] = "{:,g}".format,
        whole: bool = False,
        reverse: bool = False,
    ) -> "Axis":
        """An axis that holds the values, with ticks at round numbers."""
        ordered = sorted(values)
        low, high = ordered[0], ordered[-1] if ordered[-1] > ordered[0] else ordered[0] + 1
        power = 10 ** math.floor(math.log10((high - low) / 5))
        step = next(power * size for size in (1, 2, 5, 10) if power * size * 5 >= high - low)
        step = max(step, 1) if whole else step
        marks = [
            step * index for index in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        ]
        ticks = [(mark, label(mark)) for mark in marks]
        return cls(title, high, low, ticks) if reverse else cls(title, low, high, ticks)

    @classmethod
    def percent(cls, title: str) -> "Axis":
        return cls(title, 0, 1, [(quarter / 4, f"{quarter * 25}%") for quarter in range(5)])

    def place(self, value: float, first: float, last: float) -> float:
        return first + (value - self.start) / (self.end - self.start) * (last - first)


@dataclass(frozen=True)
class Series:
    label: str
    points: Sequence[Point]
    style: Literal["line", "dots", "bars", "guide"] = "line"
    colour: int | None = None  # otherwise its place among the series


def chart(description: str, x: Axis, y: Axis, *series: Series) -> dict[str, Any]:
    """The context for the chart template. `description` is its caption, and its text for screen readers.

    Coordinates are text, so that no locale can put a comma in them.
    """
    longest = max((len(label) for _, label in y.ticks), default=0)
    left = max(LEFT, LETTER * longest + GAP + TITLE * bool(y.title))
    return {
        "description": description,
        "left": left,
        "x_title": x.title,
        "y_title": y.title,
        "x_ticks": _x_ticks(x, left),
        "y_ticks": [(f"{y.place(value, BOTTOM, TOP):.1f}", label) for value, label in y.ticks],
        "series": [
            _drawn(one, x, y, left, (index if one.colour is None else one.colour) % COLOURS)
            for index, one in enumerate(series)
        ],
    }


def _x_ticks(x: Axis, left: int) -> list[tuple[str, str]]:
    """The x axis' labels, each kept inside the picture. The ends come first, and any with no room go."""
    ticks, placed = list(x.ticks), list[tuple[float, float, str]]()
    for value, label in ticks[:1] + ticks[1:][-1:] + ticks[1:-1]:
        half = LETTER * len(label) / 2
        at = min(max(x.place(value, left, RIGHT), half), WIDTH - half)
        if all(abs(at - other) >= half + other_half + GAP for other, other_half, _ in placed):
            placed.append((at, half, label))
    return [(f"{at:.1f}", label) for at, _, label in sorted(placed)]


def _drawn(series: Series, x: Axis, y: Axis, left: int, colour: int) -> dict[str, Any]:
    points = [(x.place(across, left, RIGHT), y.place(up, BOTTOM, TOP)) for across, up in series.points]
    if series.style == "bars":
        half = min(0.45 * (RIGHT - left) / max(len(points), 1), 30)
        floor = y.place(0, BOTTOM, TOP)
        path = "".join(
            f"M{across - half:.1f} {floor:.1f}V{up:.1f}h{2 * half:.1f}V{floor:.1f}z" for across, up in points
        )
    elif series.style == "dots":
        path = "".join(f"M{across:.1f} {up:.1f}h0" for across, up in points)
    else:
        path = "M" + "L".join(f"{across:.1f} {up:.1f}" for across, up in points) + "h0" if points else ""
    return {"label": series.label, "style": series.style, "colour": colour, "path": path}
