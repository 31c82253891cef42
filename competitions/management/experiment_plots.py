"""The experiments' results as pictures. Import this only to draw one: matplotlib is slow to load."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from scoring.lab import presets
from scoring.lab.evaluation import Evaluation, Result
from scoring.lab.selection import TARGET, Need, Selection
from scoring.lab.strategies import Gains
from scoring.lab.worlds import MECHANISMS

from .experiment_tables import strategist

# Told apart with any colour vision. Black is kept for standard, the baseline.
COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
BY_MECHANISM = {"standard": "black"} | dict(
    zip((name for name in MECHANISMS if name != "standard"), COLOURS, strict=False)
)
MARKERS = "osD^v"
DASHES = ("-", "--", ":", "-.")


def save(figure: Figure, path: Path) -> None:
    figure.savefig(path, dpi=90)


def _figure(title: str, rows: int = 1, columns: int = 1) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(3.5 + 2.9 * columns, 1.2 + 2.7 * rows), layout="constrained")
    figure.suptitle(title)
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.set_axisbelow(True)
    return figure, panels


def evaluation(found: Evaluation) -> Figure:
    title = f"Predicting loss on {found.test} held-out questions: means over {found.splits:,} splits"
    figure, panels = _figure(title, 2, 3)
    titles = ("Pearson correlation", "Spearman correlation", "Winner's held-out loss")
    below = ("Pearson gap to standard, ± 1 sd", "Spearman gap to standard, ± 1 sd", "k chosen by auto")
    for axes, name in zip(panels, titles + below, strict=True):
        axes.set(title=name, xlabel="Training questions")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    for style, results in _series(found.results):
        _draw_series(panels, results, style)
    for axes in panels[3:5]:
        axes.axhline(0, color="black", linewidth=0.8)
    if panels[5].lines:
        panels[5].set_title("k by auto: median, mid 50% and 90%")
        panels[5].yaxis.set_major_formatter(PercentFormatter(1))
    else:
        panels[5].remove()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    return figure


def _series(results: Sequence[Result]) -> list[tuple[dict[str, Any], list[Result]]]:
    """A colour for each contender, and a dash for each field size."""
    labels = list(dict.fromkeys(result.label for result in results))
    fields = sorted({result.entrants for result in results}, reverse=True)
    grouped = defaultdict(list)
    for result in results:
        grouped[labels.index(result.label), fields.index(result.entrants)].append(result)
    return [
        (
            {
                "label": labels[label] + (f", {fields[field]:,} entrants" if len(fields) > 1 else ""),
                "color": COLOURS[(label - 1) % len(COLOURS)] if label else "black",
                "marker": MARKERS[label % len(MARKERS)],
                "markersize": 4,
                "linestyle": DASHES[field % len(DASHES)],
            },
            series,
        )
        for (label, field), series in sorted(grouped.items())
    ]


def _draw_series(panels: Sequence[Axes], results: Sequence[Result], style: dict[str, Any]) -> None:
    train, shade = [result.train for result in results], {"color": style["color"], "alpha": 0.12, "lw": 0}
    for axes, name in zip(panels, ("pearson", "spearman", "winner_loss"), strict=False):
        axes.plot(train, np.array([getattr(result, name) for result in results], float), **style)
    for axes, name in zip(panels[3:], ("pearson_gap", "spearman_gap"), strict=False):
        gaps = [(result.train, gap.mean, gap.spread) for result in results if (gap := getattr(result, name))]
        if gaps:
            x, mean, spread = np.array(gaps).T
            axes.plot(x, mean, **style)
            axes.fill_between(x, mean - spread, mean + spread, **shade)
    if chosen := [(result.train, *result.chosen_k.values()) for result in results if result.chosen_k]:
        x, lowest, low, median, high, highest = np.array(chosen).T
        panels[5].plot(x, median, **style)
        panels[5].fill_between(x, low, high, **shade)
        panels[5].fill_between(x, lowest, highest, **shade)


def simulation(parts: Mapping[str, Any]) -> Figure:
    figure, panels = _figure("Simulated tournaments", 1, len(parts))
    draw: dict[str, Any] = {"picks": _picks, "questions": _needs, "strategies": _gains}
    for axes, (name, found) in zip(panels, parts.items(), strict=True):
        draw[name](axes, found)
        axes.invert_yaxis()
    return figure


def _picks(axes: Axes, found: Selection) -> None:
    titles = [pick.title for pick in found.picks]
    near, best = [pick.nearly_best.value for pick in found.picks], [pick.best.value for pick in found.picks]
    axes.barh(titles, near, color=COLOURS[5], label=f"Nearly best (top {found.nearly_best:,})")
    axes.barh(titles, best, color=COLOURS[1], label="The best")
    axes.set(title=f"Who wins: {found.world.entrants:,} entrants, {found.world.questions:,} questions")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower right")


def _needs(axes: Axes, found: Sequence[Need]) -> None:
    bars = axes.barh([need.title for need in found], [need.questions for need in found], color=COLOURS[1])
    axes.bar_label(bars, [f" {'' if need.enough else 'over '}{need.questions:,}" for need in found])
    most = 12 * max(need.questions for need in found)  # room for the labels
    axes.set(title=f"Questions for {TARGET:.0%} nearly best", xscale="log", xlim=(1, most))


def _gains(axes: Axes, found: Gains) -> None:
    mechanisms = list(dict.fromkeys(gain.mechanism for gain in found.gains))
    height = 0.8 / len(mechanisms)
    for place, mechanism in enumerate(mechanisms):
        row = [gain for gain in found.gains if gain.mechanism == mechanism]
        at, chances = np.arange(len(row)) + place * height, [gain.chance.value for gain in row]
        axes.barh(at, chances, height, color=BY_MECHANISM[mechanism], label=row[0].title)
    axes.set_yticks(np.arange(len(row)) + 0.4 - height / 2, [gain.strategy for gain in row])
    axes.set(title=f"Wins for {strategist(found)}")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper right")


def aldous(found: Sequence[presets.Winners]) -> Figure:
    figure, (axes,) = _figure("Aldous's paradox (simulated)")
    for winners in found:
        ranks, shares = np.arange(len(winners.by_rank)) + 1, np.cumsum(winners.by_rank)
        axes.plot(ranks, shares, color=BY_MECHANISM[winners.mechanism], label=winners.title)
    axes.set(xlabel="True rank", ylabel="Winners of this rank or better", xscale="log", xlim=(1, None))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend()
    return figure


def outflanking(found: Sequence[presets.Curve]) -> Figure:
    return _curves("Outflanking (simulated)", "Shift, in standard deviations of a forecast", found)


def three_forecasters(found: Sequence[presets.Curve]) -> Figure:
    return _curves("Three forecasters and a fair coin", "Report", found)


def _curves(title: str, x_label: str, curves: Sequence[presets.Curve]) -> Figure:
    figure, (axes,) = _figure(title)
    for curve, marker in zip(curves, MARKERS, strict=False):
        chances, colour = [chance.value for chance in curve.y], BY_MECHANISM[curve.mechanism]
        axes.plot(curve.x, chances, color=colour, marker=marker, markersize=4, label=curve.title)
    axes.set(xlabel=x_label, ylabel="Chance of winning")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend()
    return figure


def growing_field(found: Sequence[presets.FieldNeed]) -> Figure:
    figure, (axes,) = _figure("ELF against FTRL as the field grows (simulated)")
    entrants = [need.entrants for need in found]
    for name, marker in zip(("elf", "ftrl"), MARKERS, strict=False):
        questions = [getattr(need, name) for need in found]
        axes.loglog(entrants, questions, color=BY_MECHANISM[name], marker=marker, label=name.upper())
    axes.set(xlabel="Entrants", ylabel=f"Questions for the best to win {TARGET:.0%}")
    axes.legend()
    return figure
