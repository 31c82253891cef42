from itertools import product

import numpy as np
import pytest

import scoring
from scoring.analysis import bootstrap

from .sheets import binary_sheet, simulated


@pytest.mark.parametrize("mechanism", ["standard", "womac"])
def test_it_agrees_with_listing_every_resample(mechanism):
    sheet = binary_sheet(simulated(5, 8, seed=3), [1, 0, 1, 1, 0])
    losses = scoring.question_losses(sheet, mechanism)
    totals = losses[list(product(range(5), repeat=5))].sum(1)
    ranks = 1 + (totals[:, None, :] < totals[:, :, None]).sum(2)
    leads = ((ranks == 1) / (ranks == 1).sum(1, keepdims=True)).mean(0)
    found = bootstrap(sheet, mechanism)
    assert found.leads == pytest.approx(leads, abs=0.05)
    for bound, low, high in (found.best, 0.025, 0.075), (found.worst, 0.925, 0.975):
        assert (np.quantile(ranks, low, 0) <= bound).all() and (bound <= np.quantile(ranks, high, 0)).all()
    assert found.too_close_to_call and not found.provisional


def test_a_leader_on_every_question_is_not_too_close_to_call():
    found = bootstrap(binary_sheet([[0.6, 0.9, 0.6, 0.2]] * 4), "standard")
    assert found.best.tolist() == found.worst.tolist() == [2, 1, 2, 4]
    assert found.leads.tolist() == [0, 1, 0, 0]
    assert found.provisional and not found.too_close_to_call


def test_tied_leaders_split_the_lead():
    found = bootstrap(binary_sheet([[0.9, 0.9, 0.2]] * 6), "standard")
    assert found.leads.tolist() == [0.5, 0.5, 0]
    assert found.too_close_to_call


def test_guests_and_absentees_take_no_rank():
    forecasts = np.array([[0.99, np.nan, 0.99, 0.6, 0.5]] * 6)
    forecasts[2:, 2] = np.nan
    sheet = binary_sheet(forecasts, barred=np.arange(5) == 0)
    found = bootstrap(sheet, "standard", min_coverage=0.5)
    assert found.best.tolist() == found.worst.tolist() == [0, 0, 0, 1, 2]
    assert found.leads.tolist() == [0, 0, 0, 1, 0]


def test_the_seed_alone_decides_whatever_the_order_of_entrants():
    forecasts = simulated(20, 30)
    found, reversed_ = (bootstrap(binary_sheet(f), "womac", seed=4) for f in (forecasts, forecasts[:, ::-1]))
    assert found.leads.tolist() == reversed_.leads[::-1].tolist()
    assert found.worst.tolist() == reversed_.worst[::-1].tolist()
    assert found.leads.tolist() != bootstrap(binary_sheet(forecasts), "womac", seed=5).leads.tolist()


def test_an_empty_field_has_no_leader():
    found = bootstrap(binary_sheet([[0.5, 0.6]] * 3, barred=np.ones(2, bool)), "standard")
    assert not found.leads.any() and not found.too_close_to_call
