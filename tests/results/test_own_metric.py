"""The metric in docs/metrics.md, installed as a host would install it."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest

from scoring import metrics
from scoring.analysis import bootstrap_finals, compare_finals
from scoring.results import Bundle, Finals, Inputs, verify

from ..scoring.solutions import World, solution_of
from .test_finals import bundled, mismatch, terms_of

PAGE = Path(__file__).parents[2] / "docs" / "metrics.md"
SOURCE = re.search(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1]


@pytest.fixture
def wape(tmp_path, monkeypatch):
    """The package's one file."""
    (tmp_path / "wape.py").write_text(SOURCE, encoding="utf-8")
    (info := tmp_path / "wape-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: wape\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[brierpatch.metrics]\nwape = wape:METRIC\n")
    monkeypatch.syspath_prepend(tmp_path)
    metrics._load.cache_clear()
    yield tmp_path / "wape.py"
    sys.modules.pop("wape", None)
    metrics._load.cache_clear()


def test_one_file_gets_scores_intervals_the_review_and_a_bundle(wape):
    assert solution_of("wape", "numeric", [1, 3]).score(np.array([2.0, 3]), "all") == 0.25
    world, entrants = World("wape", "numeric"), np.arange(11, 21)
    made = {entrant: [world.submission(1)] for entrant in range(11, 19)}
    made |= {19: [made[11][0] + 0.001], 20: [world.submission(2), world.submission(0.3)]}
    inputs = Inputs.of_finals(terms_of(world.solution), entrants, Finals(made))
    data = bundled(inputs)
    bundle = Bundle.from_bytes(data)
    assert verify(bundle).ok and bundle.result.places[0].entrant == 20
    found = bootstrap_finals(world.solution, "private", inputs.finals, entrants, bundle.board[1])
    assert found.leads[-1] == 1 and (found.worst > found.best)[:-1].all()
    assert [group.members for group in compare_finals(world.solution, inputs.finals).groups] == [(11, 19)]
    (wape.parent / "wape-1.dist-info" / "entry_points.txt").unlink()
    metrics._load.cache_clear()
    assert "Install the package" in mismatch(data)


@pytest.mark.parametrize(("targets", "predictions"), [([0, 0], [1, 1]), ([-1e308, 1], [1e308, 1])])
def test_a_score_that_cannot_be_worked_out_is_the_worst(wape, targets, predictions):
    found = solution_of("wape", "numeric", targets).score(np.array(predictions, float), "all")
    assert found == sys.float_info.max


def test_a_package_cannot_replace_a_metric(wape):
    wape.write_text(SOURCE.replace('"wape"', '"mae"'), encoding="utf-8")
    with pytest.raises(RuntimeError, match="Two installed metrics are named mae"):
        metrics.all_metrics()
