import json

import pytest
from django.core.management import CommandError

from tests.scoring.lab.test_topics import specialists

from .test_evaluate import run as evaluate
from .test_score import run as score


@pytest.fixture
def files(tmp_path):
    forecasts, outcomes = specialists(gaps=0)
    cells = [f"e{j},q{i},{p:.3f}" for i, row in enumerate(forecasts) for j, p in enumerate(row)]
    (tmp_path / "f.csv").write_text("\n".join(["forecaster,question,probability", *cells]))
    questions = [f"q{i},{outcome},subject {i % 3}" for i, outcome in enumerate(outcomes)]
    (tmp_path / "q.csv").write_text("\n".join(["question,outcome,topic", *questions]))
    return tmp_path / "f.csv", tmp_path / "q.csv"


@pytest.mark.parametrize("mechanism", ["womac", "blend"])
def test_score_ranks_by_found_topics_as_by_the_true_ones(files, mechanism):
    flags = *files, "--mechanism", mechanism, "--format=json"
    out, notes = score(*flags, "--find-topics=3")
    assert out == score(*flags, "--by-topic")[0] != score(*flags)[0]
    assert "20, 20, 20" in notes and "no effect" not in notes


def test_evaluate_finds_them_too(files):
    flags = *files, "--train=30", "--splits=2", "--format=json"
    found, true = (json.loads(evaluate(*flags, flag)[0]) for flag in ("--find-topics=3", "--by-topic"))
    assert found == true


def test_a_flag_that_cannot_apply_is_named(files):
    assert "--find-topics has no effect on elf" in score(*files, "--find-topics=3", "--mechanism=elf")[1]
    for flags in (
        ["--find-topics=0"],
        ["--find-topics=3", "--no-by-topic"],
        ["--find-topics=3", "--metric=brier"],
    ):
        with pytest.raises(CommandError, match="--find-topics"):
            score(*files, *flags)
