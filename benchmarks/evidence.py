"""The table that opens docs/evidence.md: BRIERPATCH_SHARED=FOLDER python -m benchmarks.evidence."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from competitions.formats.questions.files.tournament import read_tournament
from scoring.lab.evaluation import Evaluation, evaluate

FIELD = {"missed": "field"}


class DataSet(NamedTuple):
    name: str
    folder: str
    options: dict[str, Any] = {}
    forecasts: str = "forecasts.csv"
    train: int | None = None  # half of the questions, if not given


DATA_SETS = [
    DataSet("`ACX`, complete", "acx2023", forecasts="forecasts_complete.csv", train=20),
    DataSet("`ACX`, everyone", "acx2023", FIELD, train=20),
    DataSet("`QUIZ`", "science_quiz", FIELD),
    DataSet("`GROCERIES`", "groceries"),
    DataSet("`GJP`", "gjp2011", FIELD | {"min_coverage": 0.5}),
    DataSet("`PROS`", "metaculus_pros", FIELD),
    DataSet("`FPT`", "fpt_quantiles", FIELD),
    DataSet("`FRIENDS`", "google_form", forecasts="responses.csv"),
    DataSet("`FOOTBALL`", "afl_squiggle", FIELD, train=30),
    DataSet("`TRIVIA`", "prelec_trivia", train=30),
    DataSet("`SEMEVAL`", "semeval18_arct", train=30),
    DataSet("`PAN`", "pan20_authorship", FIELD, train=30),
    DataSet("`RTE`", "glue_rte", train=30),
    DataSet("`COVID`", "covid_deaths", FIELD, train=30),
]


def evaluated(data: DataSet, shared: Path) -> Evaluation:
    folder = shared / "data" / data.folder
    sheet = read_tournament(folder / data.forecasts, folder / "questions.csv").sheet()
    train = data.train or len(sheet.questions) // 2
    test = len(sheet.questions) - train
    return evaluate(sheet, train=[train], test=test, options=data.options)


def lines(shared: Path) -> Iterator[str]:
    yield "| Data | Options | Entrants | Scored + held out | Standard | WOMAC | Blend | Its lead | Verdict |"
    yield "|---" * 9 + "|"
    table = []
    for data in DATA_SETS:
        found = evaluated(data, shared)
        table.append([result.spearman or 0.0 for result in found.results])
        options = ", ".join(f"`{name}={value}`" for name, value in data.options.items())
        start = f"{data.name} | {options} | {found.entrants:,} | {found.results[0].train} + {found.test}"
        yield f"| {start} | {_cells(table[-1])} | {found.verdict.choice or 'Cannot tell'} |"
    yield f"| Mean | | | | {_cells([mean(column) for column in zip(*table, strict=True)])} | |"


def _cells(spearman: list[float]) -> str:
    shown = [f"**{each:.3f}**" if each == max(spearman) else f"{each:.3f}" for each in spearman]
    return " | ".join([*shown, f"{spearman[-1] - max(spearman[:-1]):+.3f}"]).replace("-", "−")


if __name__ == "__main__":
    if not (folder := os.environ.get("BRIERPATCH_SHARED")):
        sys.exit("BRIERPATCH_SHARED must name the folder of real data.")
    print(*lines(Path(folder)), sep="\n")
