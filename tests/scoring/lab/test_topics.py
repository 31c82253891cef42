from dataclasses import replace

import numpy as np
import pytest
import torch

from scoring.grid import MISSED, SCALE
from scoring.lab.evaluation import evaluate
from scoring.lab.topics import with_found_topics
from scoring.sheet import sheet_from_matrix

from ..sheets import KINDS, random_sheet
from ..test_checkpoints import season


def specialists(questions=60, entrants=45, gaps=0.1):
    """Simulated: three subjects in turn. A third of the field knows each, and the rest guess near 50%."""
    rng = np.random.default_rng(0)
    outcomes = rng.integers(2, size=questions)
    knows = np.arange(questions)[:, None] % 3 == np.arange(entrants) % 3
    forecasts = 0.5 + 0.7 * knows * (outcomes[:, None] - 0.5) + rng.normal(0, 0.08, knows.shape)
    return np.where(rng.random(knows.shape) < gaps, np.nan, forecasts.clip(0, 1)), outcomes


def topics(sheet, count, **options):
    return [question.topic for question in with_found_topics(sheet, count, **options).questions]


def test_it_finds_planted_subjects_whichever_way_their_questions_fell():
    found = topics(sheet_from_matrix(*specialists()), 3)
    assert len(set(found)) == 3 and found == found[:3] * 20


def test_outcomes_guests_and_the_global_generator_have_no_say():
    sheet = random_sheet(3, questions=40, entrants=40, gaps=0)
    sheet = replace(sheet, barred=np.arange(40) == 39)
    sheet.forecasts[sheet.widths()[0] :, 38] = MISSED
    state, found = torch.get_rng_state(), topics(sheet, 4, min_coverage=0.5)
    assert (torch.get_rng_state() == state).all()
    torch.rand(1)
    others = replace(sheet.take(entrants=range(38)), outcomes=SCALE - sheet.outcomes)
    assert topics(others, 4) == found and len(set(found)) == 4


def test_any_sheet_gets_at_most_that_many_topics():
    for sheet in (random_sheet(0, kinds=KINDS, gaps=0.6), season(1), random_sheet(1, questions=1)):
        for count in (2, 100):
            assert len(set(topics(sheet, count))) <= min(count, len(sheet.questions))
    for same in (0.3, np.nan):
        assert len(set(topics(sheet_from_matrix(np.full((4, 5), same), [0, 1, 0, 1]), 3))) == 1
    with pytest.raises(ValueError, match="from 2 to 100"):
        topics(season(1), 1)


def test_found_topics_seat_the_specialists_in_an_evaluation():
    sheet = sheet_from_matrix(*specialists())
    plain, found = (
        evaluate(sheet, train=[30], splits=2, mechanisms=["womac"], find_topics=count).results
        for count in (None, 3)
    )
    labelled = tuple(replace(each, topic=str(at % 3)) for at, each in enumerate(sheet.questions))
    by_subject = evaluate(
        replace(sheet, questions=labelled),
        train=[30],
        splits=2,
        mechanisms=["womac"],
        options={"by_topic": True},
    ).results
    assert found == by_subject and found[0] == plain[0] and found[1].pearson != plain[1].pearson
