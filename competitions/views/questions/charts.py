"""Charts of the forecasts on one question."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

import numpy as np
from django.utils import dateformat, timezone
from numpy.typing import NDArray

from scoring.grid import SCALE
from scoring.kinds import Distribution, Shape
from scoring.kinds.curves import MARKS
from scoring.kinds.distribution import USUAL_LEVELS

from ...formats.questions.calls import CalibrationBin
from ...formats.questions.status import SeenQuestion
from ..charts import COLOURS, Axis, Series, chart

BARS = 10
YOU, CROWD, MEDIAN = "You", "The crowd", "The median"
COLOUR_OF = {YOU: 0, CROWD: 2, MEDIAN: 1}

History = Sequence[tuple[datetime, Sequence[int]]]  # each time, with the rows that stood from then


def curve_chart(
    shape: Distribution, curves: Mapping[str, Sequence[int]], outcome: str = ""
) -> dict[str, Any]:
    series = [
        Series(
            label,
            [((mark + 0.5) / MARKS, row / SCALE) for mark, row in enumerate(rows)],
            colour=COLOUR_OF.get(label, COLOUR_OF[YOU]),
        )
        for label, rows in curves.items()
    ]
    if outcome:
        at = min(max(float(*shape.positions([shape.read_value(outcome)])), 0), 1)
        series.append(
            Series(f"Outcome: {shape.number_text(shape.read_value(outcome))}", [(at, 0), (at, 1)], "guide", 4)
        )
    so = "by each date" if shape.axis == "dates" else "at or below each value"
    description = f"The chance that it is {so}. Where a curve is steep, the outcome is likely."
    return chart(description, value_axis(shape), Axis.percent("Chance"), *series)


def spread_chart(shape: Shape, values: NDArray[np.int32]) -> dict[str, Any]:
    heights = np.bincount(np.minimum(values * BARS // SCALE, BARS - 1), minlength=BARS).tolist()
    bars = Series(
        "Entrants", [((index + 0.5) / BARS, height) for index, height in enumerate(heights)], "bars"
    )
    description = "How many entrants' forecasts fell in each tenth of the range."
    return chart(description, value_axis(shape), Axis.spanning("Entrants", [0, *heights], whole=True), bars)


def calibration_chart(bins: Sequence[CalibrationBin], who: str) -> dict[str, Any]:
    return chart(
        "Dots near the dashed line are good: things given 70% should happen about 70% of the time.",
        Axis.percent(f"{who} said"),
        Axis.percent("It happened"),
        Series(who, [(each.said, each.happened) for each in bins], "dots"),
        Series("Perfect", [(0, 0), (1, 1)], "guide", 4),
    )


def charted_until(seen: SeenQuestion) -> datetime:
    now = timezone.now()
    return seen.resolution.cutoff if seen.resolution else min(seen.question.closes_at or now, now)


def history_chart(shape: Shape, by_name: Mapping[str, History], until: datetime) -> dict[str, Any] | None:
    """One or two of `COLOUR_OF` over time, each forecast holding until the next.

    A choice shows the options that lead now.
    """
    if not (histories := {who: each for who, each in by_name.items() if each}):
        return None
    start = min(each[0][0] for each in histories.values())
    end = max(until, *(each[-1][0] + timedelta(minutes=1) for each in histories.values()))
    newest, series = next(iter(histories.values()))[-1][1], []
    for place, (who, history) in enumerate(histories.items()):
        times = [at.timestamp() for at, _ in history] + [end.timestamp()]
        for colour, (name, values) in enumerate(_lines(shape, [rows for _, rows in history], newest).items()):
            steps = [(at, value) for ends, value in zip(pairwise(times), values, strict=True) for at in ends]
            dashed = place > 0 and bool(name)  # colour then tells the options or quantiles apart
            label, colour = "" if dashed else name or who, colour if name else COLOUR_OF[who]
            series.append(Series(label, steps, "guide" if dashed else "line", colour))
    style = "j M" if (end - start).days > 2 else "j M, H:i"
    ticks = [(at.timestamp(), dateformat.format(timezone.localtime(at), style)) for at in (start, end)]
    margin = (end - start).total_seconds() / 12
    names = ["your forecast" if who == YOU else who.lower() for who in histories]
    whose = f"{' and '.join(names)} {'have' if names[1:] else 'has'}"
    dashes = f" The dashed lines are {names[-1]}'s." * any(each.style == "guide" for each in series)
    across = Axis("", start.timestamp() - margin / 2, end.timestamp() + margin, ticks)
    return chart(f"How {whose} moved.{dashes}", across, value_axis(shape, titled=False), *series)


def _lines(shape: Shape, history: list[Sequence[int]], newest: Sequence[int]) -> dict[str, list[float]]:
    """Each line's values by its name, as shares of the axis. A question's only line has no name."""
    if isinstance(shape, Distribution):
        levels = zip(("High", "Middle", "Low"), USUAL_LEVELS[::-1], strict=True)
        return {name: [shape.reaches(rows, level) for rows in history] for name, level in levels}
    leading = sorted(range(shape.width), key=lambda row: -newest[row])[:COLOURS]
    return {(shape.options or [""])[row]: [rows[row] / SCALE for rows in history] for row in leading}


def value_axis(shape: Shape, *, titled: bool = True) -> Axis:
    if not shape.has_range:
        return Axis.percent("Chance" if shape.options else "Chance of yes")
    middle = shape.value_at(0.5) if isinstance(shape, Distribution) else (shape.lower + shape.upper) / 2
    ticks = [
        (half / 2, shape.grouped_text(value)) for half, value in enumerate((shape.lower, middle, shape.upper))
    ]
    scale = "(log scale)" * (shape.axis == "log")
    return Axis(f"{shape.unit} {scale}".strip() * titled, 0, 1, ticks)
