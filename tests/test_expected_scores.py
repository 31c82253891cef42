"""Scores of real and small tournaments, read from their files, against ones computed elsewhere."""

import csv
import json
from functools import cache

import numpy as np
import pytest

import scoring
from competitions.files import read_tournament
from tests.shared import shared

CASES = ["acx2023", "acx2023_complete", "gaps", "gjp2011", "groceries", "mixed_kinds", "small", "ties"]


@cache
def read(forecasts, questions):
    tournament = read_tournament(shared(forecasts), shared(questions))
    return tournament.sheet(), list(tournament.forecasters)


def test_no_case_is_left_out():
    assert sorted(path.stem for path in shared("cases/expected").glob("*.json")) == CASES


@pytest.mark.parametrize("name", CASES)
def test_every_run_matches(name):
    case = json.loads(shared(f"cases/expected/{name}.json").read_text())
    sheet, forecasters = read(case["forecasts"], case["questions"])
    for run in case["runs"]:
        scores = scoring.score_sheet(sheet, run["mechanism"], **run["options"]).scores
        found = {
            who: score for who, score in zip(forecasters, scores.tolist(), strict=True) if not np.isnan(score)
        }
        tolerance = {"rel": 1e-6} if run["mechanism"] in ("elf", "ftrl") else {"abs": 2e-6}
        assert found == pytest.approx(run["scores"], **tolerance), (run["mechanism"], run["options"])


def test_peer_log_reproduces_the_published_acx_result():
    sheet, forecasters = read("data/acx2023/forecasts.csv", "data/acx2023/questions.csv")
    scores = scoring.score_sheet(sheet, "peer_log").scores
    rows = csv.DictReader(shared("data/acx2023/published_scores.csv").read_text().splitlines())
    published = [float(row["score"]) for row in rows]
    assert (forecasters[scores.argmax()], round(scores.max(), 3)) == ("f0536", 0.275)
    assert sorted(scores, reverse=True)[:1000] == pytest.approx(published[:1000], abs=0.001)
