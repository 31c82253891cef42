"""The crowd's tables in docs/evidence.md: BRIERPATCH_SHARED=FOLDER python -m benchmarks.crowd_evidence."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from competitions.formats.questions.files.tournament import TournamentFiles, read_tournament
from scoring.cutoffs import microseconds
from scoring.lab.crowd_evaluation import CrowdEvaluation, evaluate_crowd

# Each has its name, its folder, and the kind of its questions that is used.
TEN = [
    ("`ACX`", "acx2023", "binary"),
    ("`QUIZ`", "science_quiz", "binary"),
    ("`GROCERIES`", "groceries", "numeric"),
    ("`PROS`, yes/no", "metaculus_pros", "binary"),
    ("`FOOTBALL`", "afl_squiggle", "binary"),
    ("`TRIVIA`", "prelec_trivia", "binary"),
    ("`SEMEVAL`", "semeval18_arct", "binary"),
    ("`PAN`", "pan20_authorship", "binary"),
    ("`RTE`", "glue_rte", "binary"),
    ("`COVID`", "covid_deaths", "numeric"),
]
OTHER_KINDS = [
    ("`GJP`, choices", "gjp2011", "choice"),
    ("`PROS`, choices", "metaculus_pros", "choice"),
    ("`FPT`, distributions", "fpt_quantiles", "distribution"),
]
HALF_LIVES = (1, 0.5, 0.25, 0.1)  # as shares of the time since a question's first forecast


def read(shared: Path, name: str) -> TournamentFiles:
    folder = shared / "data" / name
    forecasts = "forecasts_complete.csv" if name == "acx2023" else "forecasts.csv"
    return read_tournament(folder / forecasts, folder / "questions.csv")


def evaluated(shared: Path, folder: str, kind: str, splits: int = 150) -> CrowdEvaluation:
    sheet = read(shared, folder).sheet()
    kept = [place for place, question in enumerate(sheet.questions) if question.kind == kind]
    return evaluate_crowd(sheet.take(kept), splits=splits)


def shares(found: CrowdEvaluation) -> list[float]:
    """Of the median's loss: the crowd's after 3, 10 and the most outcomes, the mean's, the panel's."""
    few, some, most = found.results[0], found.results[1], found.results[-1]
    return [each.crowd / each.median for each in (few, some, most)] + [
        loss / most.median for loss in (most.mean, most.panel)
    ]


def fading(files: TournamentFiles) -> list[float]:
    """For each half-life, the loss of a mean in which forecasts fade, as a share of the plain mean's.

    Each question is tried at ten even times between its first forecast and its last, once five have answered.
    """
    history, losses = files.forecasts, []
    for place, spec in files.scored().items():
        counted = np.flatnonzero((history.question == place) & (history.made_at < microseconds(spec.cutoff)))
        timed = history.take(counted[np.argsort(history.made_at[counted], kind="stable")])
        own, times = list(timed), timed.made_at.astype(float)
        outcome = np.reshape(spec.shape.outcome_units(spec.outcome or ""), (-1, 1))
        for moment in np.linspace(times[0], times[-1], 11)[1:]:
            latest = list({own[at].entrant_index: at for at in np.flatnonzero(times <= moment)}.values())
            if len(latest) >= 5:
                ages = (moment - times[latest]) / (moment - times[0])
                weights = 0.5 ** (ages[:, None] / np.array([np.inf, *HALF_LIVES]))
                means = np.array([own[at].units for at in latest]).T @ weights / weights.sum(0)
                losses.append(spec.shape.losses(means - outcome))
    plain, *faded = np.sum(losses, 0)
    return [each / plain for each in faded]


def lines(shared: Path) -> Iterator[str]:
    def line(name: str, figures: list[float], most: object = "") -> str:
        return f"| {name} | {most} | {' | '.join(f'{each:.3f}' for each in figures)} |"

    yield "| Data | Most resolved | The crowd, after 3 | After 10 | After the most | Mean | WOMAC's panel |"
    yield "|---" * 7 + "|"
    table = []
    for name, folder, kind in TEN + OTHER_KINDS:
        table.append(shares(found := evaluated(shared, folder, kind)))
        yield line(name, table[-1], found.results[-1].train)
        if len(table) == len(TEN):
            yield line("**Geometric mean of those ten**", list(map(geometric_mean, zip(*table, strict=True))))
    yield f"\nFading, with half-lives of {HALF_LIVES}:"
    for folder in "metaculus_pros", "gjp2011":
        yield line(folder, fading(read(shared, folder)))


if __name__ == "__main__":
    if not (given := os.environ.get("BRIERPATCH_SHARED")):
        sys.exit("BRIERPATCH_SHARED must name the folder of real data.")
    print(*lines(Path(given)), sep="\n")
