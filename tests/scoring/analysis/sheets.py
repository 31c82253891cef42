"""Sheets for the analysis tests: simulated ones, and real ones read with the standard library."""

import csv

import numpy as np

from scoring.grid import MISSED, SCALE
from scoring.sheet import Sheet, SheetQuestion
from tests.shared import shared


def binary_sheet(forecasts, outcomes=None, barred=None):
    """From probabilities, a row a question, with NaN for missed."""
    forecasts = np.asarray(forecasts, float)
    units = np.where(np.isnan(forecasts), MISSED, np.round(forecasts * SCALE)).astype(np.int32)
    outcomes = np.ones(len(units)) if outcomes is None else np.asarray(outcomes)
    return Sheet((SheetQuestion(),) * len(units), units, (outcomes * SCALE).astype(np.int32), barred)


def simulated(questions, entrants, seed=0):
    """Whole percentages from entrants who each see the truth through their own amount of noise."""
    rng = np.random.default_rng(seed)
    noise = rng.standard_normal((questions, entrants)) * rng.uniform(0.12, 0.3, entrants)
    return np.clip(rng.uniform(0.1, 0.9, (questions, 1)) + noise, 0.01, 0.99).round(2)


def read_rows(path):
    with shared(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def real_sheet(folder, name="forecasts.csv"):
    """Each entrant's last forecasts. The review ignores outcomes, so they are left at 0."""
    questions, rows, scales = [], {}, {}
    for question in read_rows(f"data/{folder}/questions.csv"):
        options = question.get("options", "").split("|")
        kind = "choice" if len(options) > 1 else "numeric" if "upper" in question else "binary"
        questions.append(SheetQuestion(kind, len(options)))
        scales[question["question"]] = SCALE / float(question.get("upper", 1))
        for option in options:
            rows[question["question"], option] = len(rows)
    lines = sorted(read_rows(f"data/{folder}/{name}"), key=lambda line: line.get("made_at", ""))
    columns = {who: column for column, who in enumerate(sorted({line["forecaster"] for line in lines}))}
    units = np.full((len(rows), len(columns)), MISSED, np.int32)
    for line in lines:
        value = float(line.get("probability") or line["value"]) * scales[line["question"]]
        units[rows[line["question"], line.get("option", "")], columns[line["forecaster"]]] = round(value)
    return Sheet(tuple(questions), units, np.zeros(len(rows), np.int32))
