"""Scores of real and small tournaments, read from their files, against ones computed elsewhere."""

import csv
import json
from functools import cache

import numpy as np
import pytest

import scoring
from benchmarks.evidence import DATA_SETS, evaluated
from competitions.formats.questions.files.tournament import read_tournament
from tests.shared import shared

FOLDERS = {
    "expected": "acx2023 acx2023_complete gaps gjp2011 groceries mixed_kinds small ties",
    "blend": "acx2023_complete gaps groceries mixed_kinds science_quiz ties",
    "blend_auto": "gaps groceries mixed_kinds prelec_trivia season star_30 star_8 ties",
    "seasons": "fpt_quantiles metaculus_pros season season_binary season_edges",
}
CASES = [f"{folder}/{name}" for folder, names in FOLDERS.items() for name in names.split()]


@cache
def read(forecasts, questions, checkpoints=1):
    tournament = read_tournament(shared(forecasts), shared(questions), checkpoints=checkpoints)
    return tournament.sheet(), list(tournament.forecasters)


def test_no_case_is_left_out():
    found = [
        f"{path.parent.name}/{path.stem}" for each in FOLDERS for path in shared(f"cases/{each}").iterdir()
    ]
    assert sorted(found) == sorted(CASES)


@pytest.mark.parametrize("name", CASES)
def test_every_run_matches(name):
    case = json.loads(shared(f"cases/{name}.json").read_text())
    for run in case["runs"]:
        sheet, forecasters = read(case["forecasts"], case["questions"], run["options"].get("checkpoints", 1))
        options = {"least_weight": 0.25} | run["options"]  # what the cases assume, unless they say
        result = scoring.score_sheet(sheet, run["mechanism"], **options)
        scores = result.scores
        assert result.options.items() >= run.get("chosen", {}).items()
        found = {
            who: score for who, score in zip(forecasters, scores.tolist(), strict=True) if not np.isnan(score)
        }
        tolerance = {"rel": 1e-6} if run["mechanism"] in ("elf", "ftrl") else {"abs": 2e-6}
        if run["mechanism"] == "peer_log" and any(each.kind == "distribution" for each in sheet.questions):
            tolerance = {"abs": 1e-3}  # a millionth's rounding moves the log of a thin tail
        assert found == pytest.approx(run["scores"], **tolerance), (run["mechanism"], run["options"])


def test_peer_log_reproduces_the_published_acx_result():
    sheet, forecasters = read("data/acx2023/forecasts.csv", "data/acx2023/questions.csv")
    scores = scoring.score_sheet(sheet, "peer_log").scores
    rows = csv.DictReader(shared("data/acx2023/published_scores.csv").read_text().splitlines())
    published = [float(row["score"]) for row in rows]
    assert (forecasters[scores.argmax()], round(scores.max(), 3)) == ("f0536", 0.275)
    assert sorted(scores, reverse=True)[:1000] == pytest.approx(published[:1000], abs=0.001)


@pytest.mark.parametrize("name", ["`ACX`, complete", "`QUIZ`"])
def test_blend_comes_close_to_the_better_of_its_parts(name):
    [data] = [each for each in DATA_SETS if each.name == name]
    standard, womac, blend = (result.spearman for result in evaluated(data, shared(".")).results)
    assert abs(standard - womac) > 0.05 and blend >= max(standard, womac) - 0.02
