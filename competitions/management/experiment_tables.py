"""The experiments' results as text. It is plain ASCII, which any terminal or pipe can take."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from scoring.lab import presets
from scoring.lab.crowd_evaluation import CrowdEvaluation, CrowdResult
from scoring.lab.evaluation import Evaluation, Gap, Result
from scoring.lab.selection import TARGET, Need, Selection
from scoring.lab.statistics import Estimate
from scoring.lab.strategies import Gains
from scoring.lab.verdicts import of_selection
from scoring.lab.worlds import NEARLY, World

from .reporting import TitledTable

ERRORS = "Brackets hold one standard error of sampling."


def evaluation(found: Evaluation) -> Iterator[TitledTable]:
    header = ("Mechanism", "Train", "Pearson", "Gap (sd)", "Spearman", "Gap (sd)", "Winner's loss")
    for entrants, group in groupby(found.results, lambda result: result.entrants):
        results = list(group)
        yield TitledTable(
            f"{entrants:,} entrants, {found.test} held-out questions of {found.questions}, "
            f"means over {found.splits:,} splits",
            header,
            [_result(result) for result in results],
            "Correlations are between the score on the training questions and the held-out loss. A gap is "
            "the lead over standard on the same split. The average entrant's held-out loss is "
            f"{_number(results[-1].average_loss)}.",
        )
        if chosen := [
            (result.label, str(result.train), *(f"{k:.0%}" for k in result.chosen_k.values()))
            for result in results
            if result.chosen_k
        ]:
            percentiles = ("Mechanism", "Train", "5th", "25th", "Median", "75th", "95th")
            yield TitledTable("The k that auto chose: percentiles over the splits", percentiles, chosen)


def crowd(found: CrowdEvaluation) -> TitledTable:
    def shares(result: CrowdResult) -> list[str]:
        losses = result.crowd, result.mean, result.panel
        return [_number(loss / result.median if result.median else None) for loss in losses]

    return TitledTable(
        f"{found.entrants:,} entrants, {found.test} held-out questions of {found.questions}, "
        f"means over {found.splits:,} splits",
        ("Resolved", "Median's loss", "The crowd", "Mean", "WOMAC's panel", "Crowd ahead"),
        [
            (str(each.train), f"{each.median:.4g}", *shares(each), f"{each.ahead:.0%}")
            for each in found.results
        ],
        "The crowd, the mean and the panel are each given as a share of the median's squared error, so "
        "below 1 is better. The last column is the share of splits on which the crowd beat the median.",
    )


def _result(result: Result) -> tuple[str, ...]:
    return (
        result.label,
        str(result.train),
        _number(result.pearson),
        _gap(result.pearson_gap),
        _number(result.spearman),
        _gap(result.spearman_gap),
        _number(result.winner_loss),
    )


def _number(value: float | None) -> str:
    return "n/a" if value is None else f"{value:z.3f}"


def _gap(gap: Gap | None) -> str:
    return f"{gap.mean:+z.3f} ({gap.spread:.3f})" if gap else ""


def _chance(chance: Estimate) -> str:
    value, error = chance.percentages()
    return f"{value} ({error.removesuffix('%')})" if error else value


def _world(world: World) -> str:
    return (
        f"{world.entrants:,} entrants, {world.questions:,} questions, "
        f"noise {world.best_noise} to {world.worst_noise}, herding {world.herding}"
    )


def picks(found: Selection) -> TitledTable:
    return TitledTable(
        f"{of_selection(found).sentence}\n\n"
        f"Who wins {found.trials:,} simulated tournaments\n{_world(found.world)}",
        ("Mechanism", "The best", f"Nearly best (top {found.nearly_best:,})", "Winner's median true rank"),
        [(p.title, _chance(p.best), _chance(p.nearly_best), f"{p.median_rank:,}") for p in found.picks],
        f"Nearly best is within {NEARLY} of the best expected loss. The oracle scores "
        f"against the true probabilities, which no host has. {ERRORS}",
    )


def needs(found: Sequence[Need]) -> TitledTable:
    return TitledTable(
        f"Simulated questions needed for a nearly best winner {TARGET:.0%} of the time",
        ("Mechanism", "Questions", "Chance with that many"),
        [(n.title, f"{'' if n.enough else 'over '}{n.questions:,}", _chance(n.nearly_best)) for n in found],
    )


def strategist(found: Gains) -> str:
    return "a random entrant" if found.rank is None else f"true rank {found.rank:,}"


def gains(found: Gains) -> TitledTable:
    by_strategy = [list(row) for _, row in groupby(found.gains, lambda gain: gain.strategy)]
    return TitledTable(
        f"Chance of winning for {strategist(found)}, in {found.trials:,} simulated tournaments\n"
        + _world(found.world),
        ("Strategy", *(gain.title for gain in by_strategy[0])),
        [(row[0].strategy_title, *(_chance(gain.chance) for gain in row)) for row in by_strategy],
        f"Everyone else reports their belief. {ERRORS}",
    )


def aldous(found: Sequence[presets.Winners]) -> TitledTable:
    return TitledTable(
        "Aldous's paradox, simulated: 300 honest entrants, 100 questions",
        ("Mechanism", "Winner's median true rank", "The best wins", "One of the best ten wins"),
        [(w.title, str(w.median_rank), _chance(w.best), _chance(w.top_ten)) for w in found],
        ERRORS,
    )


def outflanking(found: Sequence[presets.Curve]) -> TitledTable:
    return _curves(
        f"Outflanking, simulated: the chance of winning one numeric question among {presets.FLANK_ENTRANTS}",
        "Shift",
        found,
        f"The shift is in standard deviations of a forecast. WOMAC needs a second question. {ERRORS}",
    )


def three_forecasters(found: Sequence[presets.Curve]) -> TitledTable:
    low, high = presets.RIVALS
    title = f"Three forecasters, one fair coin: the exact chance of beating reports of {low} and {high}"
    return _curves(title, "TitledTable", found, "")


def _curves(title: str, x_label: str, curves: Sequence[presets.Curve], note: str) -> TitledTable:
    rows = [(f"{x:g}", *(_chance(curve.y[at]) for curve in curves)) for at, x in enumerate(curves[0].x)]
    return TitledTable(title, (x_label, *(curve.title for curve in curves)), rows, note)


def growing_field(found: Sequence[presets.FieldNeed]) -> TitledTable:
    return TitledTable(
        f"Simulated questions for a perfect entrant to beat always-wrong rivals {TARGET:.0%} of the time",
        ("Entrants", "ELF", "FTRL"),
        [(f"{need.entrants:,}", f"{need.elf:,}", f"{need.ftrl:,}") for need in found],
    )
