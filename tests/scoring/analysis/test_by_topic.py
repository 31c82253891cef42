import numpy as np
import pytest

import scoring
from scoring.analysis.by_topic import scores_by_topic, topic_mechanism
from scoring.grid import MISSED, SCALE
from scoring.sheet import Sheet, SheetQuestion


@pytest.mark.parametrize("mechanism", scoring.registry.mechanisms())
def test_under_checkpoints_the_topics_add_up_to_the_whole(mechanism):
    rng, lives = np.random.default_rng(0), [3, 0, 2, 1, 3, 2]
    questions = tuple(SheetQuestion(topic="ab"[at % 2], live=live) for at, live in enumerate(lives))
    forecasts = rng.integers(1, SCALE, (sum(lives), 12), np.int32)
    forecasts[rng.random(forecasts.shape) < 0.3] = MISSED
    outcomes = (SCALE * rng.integers(0, 2, len(lives), np.int32)).repeat(lives)
    sheet = Sheet(questions, forecasts, outcomes, np.arange(12) == 0, checkpoints=3)
    whole = scoring.score_sheet(sheet, topic_mechanism(mechanism), missed="field")
    a, b = scores_by_topic(sheet, mechanism, ["a", "b"], missed="field")
    scored = ~np.isnan(whole.scores)
    assert (a.questions, b.questions) == (3, 3) and (a.answered + b.answered == whole.answered).all()
    assert ((a.scores + b.scores) / 2)[scored] == pytest.approx(whole.scores[scored], abs=1e-11)
