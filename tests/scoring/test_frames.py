import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import scoring
from scoring.workings import Workings

from .sheets import assert_same

pd = pytest.importorskip("pandas")

ROOT = Path(__file__).parents[2]
MATRIX = np.array([[0.2, 0.5, 0.9, np.nan], [0.1, 0.3, 0.7, np.nan], [0.6, np.nan, 0.9, 0.5]])
OUTCOMES = pd.Series([1, 0, 1], ["rain", "fog", "hail"])
WIDE = pd.DataFrame(MATRIX, OUTCOMES.index, ["Di", "Ada", "Cy", "Ben"])
LONG = (
    WIDE.rename_axis("question")
    .reset_index()
    .melt("question", var_name="forecaster", value_name="probability")
)
QUESTIONS = OUTCOMES.rename_axis("question").reset_index(name="outcome")


@pytest.mark.parametrize(
    ("forecasts", "outcomes"),
    [
        (WIDE, OUTCOMES[::-1]),
        (WIDE[::-1], OUTCOMES),
        (WIDE, {"fog": False, "hail": True, "rain": True}),
        (WIDE, [1, 0, 1]),
        (WIDE, QUESTIONS[::-1]),
        (WIDE.rename_axis("question").reset_index(), OUTCOMES[::-1]),
        (WIDE.astype("Float64"), OUTCOMES[::-1].astype("boolean")),
        (WIDE.astype("Float64").astype(object), OUTCOMES[::-1].astype("Int8")),
        (LONG, OUTCOMES[::-1]),
        (LONG.dropna().convert_dtypes(), QUESTIONS[::-1].convert_dtypes()),
        (LONG.astype({"question": "category", "forecaster": "category"}), OUTCOMES),
        (LONG.set_index(["forecaster", "question"]), OUTCOMES),
        (LONG.set_index("question"), OUTCOMES),
    ],
)
def test_every_form_gives_the_arrays_scores_in_the_frames_order(forecasts, outcomes):
    result = scoring.score(forecasts, outcomes, "blend")
    assert_same(scoring.score(MATRIX, [1, 0, 1], "blend"), result)
    assert result.entrants == ["Di", "Ada", "Cy", "Ben"]


@pytest.mark.parametrize(
    ("forecasts", "outcomes", "named"),
    [
        (WIDE, OUTCOMES.rename({"fog": "Fog"}), "No outcome for: 'fog'. No forecasts for: 'Fog'."),
        (WIDE, OUTCOMES.reset_index(drop=True), "No forecasts for: 0, 1, 2."),
        (LONG, OUTCOMES[:2], "'hail'"),
        (WIDE.T, OUTCOMES, "frame.T"),
        (WIDE.T, [1, 0, 1], "4 rows"),
        (WIDE, OUTCOMES.rename({"fog": "rain"}), "more than one outcome: 'rain'"),
        (WIDE.rename({"fog": "rain"}), OUTCOMES, "more than one row: 'rain'"),
        (WIDE.rename(columns={"Cy": "Di"}), OUTCOMES, "more than one column: 'Di'"),
        (WIDE, OUTCOMES.astype("Int8").where(OUTCOMES == 1), "no outcome: 'fog'"),
        (WIDE, OUTCOMES * 2, "'rain', 'hail'"),
        (WIDE * 100, OUTCOMES, "by 'Di' on 'rain' is 20.0"),
        (WIDE.assign(title="Words"), OUTCOMES, "'title'"),
        (WIDE.assign(close=pd.Timestamp(0)), OUTCOMES, "'close'"),
        (LONG, [1, 0, 1], "Series"),
        (pd.concat([LONG, LONG[:1]]), OUTCOMES, "('Di', 'rain')"),
        (LONG.rename(columns={"probability": "p"}), OUTCOMES, "'probability'"),
        (LONG.assign(forecaster=LONG.forecaster.where(LONG.index != 7)), OUTCOMES, "question: 7"),
        (LONG.assign(option="Red"), OUTCOMES, "choice"),
        (LONG.assign(made_at="2030"), QUESTIONS.assign(closes_at="2029"), "cutoff"),
    ],
)
def test_what_could_give_a_wrong_winner_is_refused_by_name(forecasts, outcomes, named):
    with pytest.raises(ValueError, match=re.escape(named)):
        scoring.score(forecasts, outcomes)


def test_the_ranking_has_names_best_first_and_then_guests():
    ranking = scoring.score(WIDE, OUTCOMES, "standard", min_coverage=0.5).to_frame()
    assert list(ranking.columns) == ["forecaster", "rank", "score", "answered"]
    assert ranking.forecaster.tolist() == ["Cy", "Ada", "Di", "Ben"]
    assert ranking["rank"].tolist() == [1, 2, 3, pd.NA]
    assert ranking.score.tolist() == pytest.approx([0.17, 0.59 / 3, 0.27, 0.25])
    assert scoring.score(MATRIX, [1, 0, 1], "elf").to_frame().forecaster.tolist() == [2, 1, 3, 0]


@pytest.mark.parametrize(
    "given",
    [[0.5, 0.3, None], MATRIX[:, 1], WIDE.Ada[::-1], WIDE.Ada.astype("Float64"), {"fog": 0.3, "rain": 0.5}],
)
def test_an_explanation_takes_plain_probabilities(given):
    workings = Workings.from_bytes(scoring.score(WIDE, OUTCOMES).workings.to_bytes())
    assert workings.explain(1, probabilities=given) == workings.explain(1, [(500_000,), (300_000,), None])


@pytest.mark.parametrize("given", [[50, 30, None], [0.5, 0.3], {"snow": 0.5}, [[0.5, 0.5], 0.3, None]])
def test_an_explanation_refuses_probabilities_that_do_not_fit(given):
    with pytest.raises(ValueError):
        scoring.score(WIDE, OUTCOMES).workings.explain(1, probabilities=given)


def test_arrays_are_scored_without_pandas():
    code = "import sys; sys.modules['pandas'] = None; import scoring; scoring.score([[0.2]], [1], 'blend')"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


def test_the_notebook_guide_runs_and_prints_what_it_says(capsys):
    guide, names = (ROOT / "docs/guides/notebook.md").read_text(encoding="utf-8"), {}
    for code in re.findall(r"```python\n(.*?)```", guide, re.DOTALL):
        exec(code, names)
    shown = "".join(re.findall(r"```text\n(.*?)```", guide, re.DOTALL))
    assert capsys.readouterr().out.split() == shown.split() != []
