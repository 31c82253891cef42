import csv
import json
from io import StringIO
from statistics import geometric_mean

import pytest
from django.core.management import CommandError, call_command

from benchmarks.crowd_evidence import TEN, evaluated, shares
from tests.shared import shared


def run(*arguments):
    stdout, stderr = StringIO(), StringIO()
    call_command("evaluate", *map(str, arguments), stdout=stdout, stderr=stderr)
    return stdout.getvalue(), stderr.getvalue()


def real(folder, *arguments, forecasts="forecasts.csv"):
    files = shared(f"data/{folder}/{forecasts}"), shared(f"data/{folder}/questions.csv")
    results = json.loads(run(*files, *arguments, "--format", "json")[0])["results"]
    return {(result["mechanism"], result["train"]): result for result in results}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    call_command("simulate", "--entrants=12", "--questions=15", f"--save={folder}", stdout=StringIO())
    return folder / "forecasts.csv", folder / "questions.csv"


def test_womac_beats_standard_on_acx_at_every_size():
    results = real("acx2023", "--test=10", "--splits=150", forecasts="forecasts_complete.csv")

    for train in range(5, 41, 5):
        for measure in ("pearson", "spearman"):
            assert results["womac", train][measure] > results["standard", train][measure]
    assert results["womac", 20]["pearson"] == pytest.approx(0.40, abs=0.025)
    assert results["standard", 20]["pearson"] == pytest.approx(0.28, abs=0.025)
    assert results["womac", 20]["winner_loss"] < results["standard", 20]["winner_loss"]


def test_standard_beats_womac_on_the_sparse_science_quiz():
    results = real("science_quiz", "--train=50", "--test=50", "--splits=30")

    assert results["standard", 50]["spearman"] > results["womac", 50]["spearman"] + 0.05


@pytest.mark.parametrize("folder", ["gjp2011", "groceries"])
def test_choice_and_numeric_tournaments_need_no_flags(folder):
    assert real(folder, "--splits=10")["womac", 5]["pearson"] > 0


def test_the_three_formats_agree_and_progress_stays_out_of_them(files):
    ask = (*files, "--train=4,8", "--splits=4", "--k=0.2,auto", "--min-panel=1", "--mechanism=womac,ftrl")

    (table, progress), (text, _), (data, _) = (run(*ask, "--format", f) for f in ("table", "csv", "json"))

    results, rows = json.loads(data)["results"], list(csv.DictReader(StringIO(text)))
    assert [row["label"] for row in rows] == ["Standard", "WOMAC, k=0.2", "WOMAC, k=auto", "FTRL"] * 2
    assert [float(row["pearson"]) for row in rows] == [result["pearson"] for result in results]
    assert float(rows[2]["chosen_k_p50"]) == results[2]["chosen_k"]["p50"]
    assert float(rows[1]["spearman_gap_spread"]) == results[1]["spearman_gap"]["spread"]
    assert results[1]["options"]["min_panel"] == 1
    assert all(f"{result['winner_loss']:.3f}" in table for result in results)
    assert "The k that auto chose" in table
    assert progress.splitlines()[-1] == "Splits: 4 of 4"


@pytest.mark.parametrize(
    ("flags", "notes"),
    [
        ("--mechanism=elf --k=0.2 --learner=logit", ["--k", "--learner"]),
        ("--eta=0.1 --k=0.2 --missed=field", ["--eta"]),
        ("--mechanism=ftrl --eta=0.1", []),
    ],
)
def test_a_flag_that_no_compared_mechanism_takes_gets_a_note(files, flags, notes):
    said = run(*files, "--splits=1", *flags.split())[1]

    assert [line.split()[0] for line in said.splitlines() if "has no effect on standard or" in line] == notes


def test_it_draws_a_sweep(files, tmp_path):
    run(*files, "--splits=2", "--k=auto", "--entrants=6,12", "--plot", tmp_path / "plot.svg")

    drawing = (tmp_path / "plot.svg").read_text(encoding="utf-8")
    assert "WOMAC, k=auto, 6 entrants" in drawing and "k by auto" in drawing


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--train=40", "must be from 2 to 10"),
        ("--train=five", "whole numbers"),
        ("--learner=forest", "learner must be"),
        ("--min-panel=0", "must be a whole number"),
        ("--entrants=13", "from 3 to 12"),
        ("--plot=plot.txt", "must end in"),
        ("--plot=nowhere/plot.png", "no folder"),
    ],
)
def test_bad_input_gets_a_plain_error(files, flag, message):
    with pytest.raises(CommandError, match=message):
        run(*files, flag)


def test_the_crowd_beats_the_median_on_ten_real_tournaments_and_never_loses_much():
    data = shared("data/README.md").parents[1]
    table = [shares(evaluated(data, folder, kind, splits=20)) for _, folder, kind in TEN]
    after_three, _, after_most, _, _ = zip(*table, strict=True)
    assert geometric_mean(after_most) <= 0.75
    assert max(after_most) <= 1.05 and max(after_three) <= 1.05


def test_the_crowds_evaluation_is_seeded_and_the_same_in_each_format(files):
    arguments = *files, "--crowd", "--splits=20"
    found = json.loads(run(*arguments, "--format=json")[0])
    assert (found["test"], [each["train"] for each in found["results"]]) == (5, [3, 10])
    rows = list(csv.DictReader(StringIO(run(*arguments, "--format=csv")[0])))
    assert [{name: float(cell) for name, cell in row.items()} for row in rows] == found["results"]
    last = found["results"][-1]
    assert f"{last['crowd'] / last['median']:.3f}" in run(*arguments)[0]
    assert json.loads(run(*arguments, "--format=json", "--seed=1")[0]) != found


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--mechanism=elf", "--mechanism"),
        ("--missed=field", "--missed"),
        ("--k=auto", "a number for k"),
        ("--k=0.1,0.2", "one number"),
        ("--train=15", "from 2 to 14"),
        ("--plot=crowd.png", "--plot"),
    ],
)
def test_the_crowds_evaluation_refuses_what_it_cannot_use(files, flag, message):
    with pytest.raises(CommandError, match=message):
        run(*files, "--crowd", flag)
