"""Charts of the forecasts on one question."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from django.utils import dateformat, timezone
from numpy.typing import NDArray

from scoring.grid import SCALE
from scoring.kinds import Distribution, Shape
from scoring.kinds.curves import MARKS
from scoring.kinds.distribution import USUAL_LEVELS

from ..models import CrowdPoint
from .charts import COLOURS, Axis, Series, chart

BARS = 10


def curve_chart(
    shape: Distribution, curves: Mapping[str, Sequence[int]], outcome: str = ""
) -> dict[str, Any]:
    series = [
        Series(label, [((mark + 0.5) / MARKS, row / SCALE) for mark, row in enumerate(rows)])
        for label, rows in curves.items()
    ]
    if outcome:
        at = min(max(float(*shape.positions([shape.read_value(outcome)])), 0), 1)
        series.append(
            Series(f"Outcome: {shape.number_text(shape.read_value(outcome))}", [(at, 0), (at, 1)], "guide")
        )
    so = "by each date" if shape.axis == "dates" else "at or below each value"
    description = f"The chance that it is {so}. Where a curve is steep, the outcome is likely."
    return chart(description, _value_axis(shape), Axis.percent("Chance"), *series)


def spread_chart(shape: Shape, values: NDArray[np.int32]) -> dict[str, Any]:
    heights = np.bincount(np.minimum(values * BARS // SCALE, BARS - 1), minlength=BARS).tolist()
    bars = Series(
        "Entrants", [((index + 0.5) / BARS, height) for index, height in enumerate(heights)], "bars"
    )
    description = "How many entrants' forecasts fell in each tenth of the range."
    return chart(description, _value_axis(shape), Axis.spanning("Entrants", [0, *heights], whole=True), bars)


def history_chart(shape: Shape, points: Sequence[CrowdPoint]) -> dict[str, Any]:
    """The live crowd over time. A choice shows the options that lead now."""
    if isinstance(shape, Distribution):
        lines = {
            f"{level:.0%}": [shape.reaches(each.rows, level) for each in points]
            for level in USUAL_LEVELS[::-1]
        }
    else:
        labels = shape.options or ["The crowd"]
        leading = sorted(range(len(labels)), key=lambda row: -points[-1].rows[row])[:COLOURS]
        lines = {labels[row]: [each.rows[row] / SCALE for each in points] for row in leading}
    times, ends = [point.at.timestamp() for point in points], (points[0].at, points[-1].at)
    style = "j M" if (ends[1] - ends[0]).days > 2 else "j M, H:i"
    ticks = [
        (end.timestamp(), dateformat.format(timezone.localtime(end), style)) for end in dict.fromkeys(ends)
    ]
    margin = (max(times) - min(times)) / 20 or 1
    return chart(
        "How the crowd's forecast has moved.",
        Axis("", min(times) - margin, max(times) + margin, ticks),
        _value_axis(shape, titled=False),
        *(
            Series(label, list(zip(times, line, strict=True)), "line" if times[1:] else "dots")
            for label, line in lines.items()
        ),
    )


def _value_axis(shape: Shape, *, titled: bool = True) -> Axis:
    if not shape.has_range:
        return Axis.percent("Chance" if shape.options else "Chance of yes")
    middle = shape.value_at(0.5) if isinstance(shape, Distribution) else (shape.lower + shape.upper) / 2
    ticks = [
        (half / 2, shape.value_text(value)) for half, value in enumerate((shape.lower, middle, shape.upper))
    ]
    scale = "(log scale)" * (shape.axis == "log")
    return Axis(f"{shape.unit} {scale}".strip() * titled, 0, 1, ticks)
