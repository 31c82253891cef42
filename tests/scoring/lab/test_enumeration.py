from itertools import product

import numpy as np
import pytest

from scoring.lab.enumeration import exact_chance

BELIEF = np.array([0.3, 0.8])
RIVALS = [
    [[0.3], [0.8]],  # one rival who agrees
    [[0.1, 0.9], [1.0, 0.4]],
    [[0.0, 0.0, 0.35], [1.0, 0.7, 0.2]],
]


def chance(report, rivals, mechanism, **options):
    return exact_chance(np.column_stack([report, rivals]), BELIEF, mechanism, **options)


@pytest.mark.parametrize("lotteries", ["each", "single"])
@pytest.mark.parametrize("rivals", RIVALS)
def test_every_misreport_lowers_the_chance_under_elf(rivals, lotteries):
    honest = chance(BELIEF, rivals, "elf", lotteries=lotteries)
    reports = product(*([0, belief - 0.01, belief, belief + 0.01, 1] for belief in BELIEF))

    misreports = [chance(r, rivals, "elf", lotteries=lotteries) for r in reports if r != tuple(BELIEF)]

    assert len(misreports) == 24
    assert max(misreports) < honest


def test_the_same_search_finds_a_misreport_that_pays_under_standard():
    assert chance([0, 1], RIVALS[0], "standard") == pytest.approx(0.7 * 0.8)
    assert chance(BELIEF, RIVALS[0], "standard") == pytest.approx(0.5)


@pytest.mark.parametrize("eta", [0.025, 0.1, 0.15])
def test_the_best_report_under_ftrl_is_within_four_eta_of_the_belief(eta):
    belief, rivals = 0.3, [0.0, 0.3, 0.5, 1.0, 0.9]
    reports = np.unique([*np.linspace(0, 1, 41), *np.linspace(0.29, 0.33, 81)])

    chances = [exact_chance([[report, *rivals]], [belief], "ftrl", eta=eta) for report in reports]

    assert 0.0004 < abs(reports[np.argmax(chances)] - belief) <= 4 * eta  # not exactly truthful


def test_the_same_holds_for_two_questions_at_once():
    reports = np.array(list(product(np.linspace(0, 1, 11), repeat=2)))

    chances = [chance(report, RIVALS[1], "ftrl", eta=0.02) for report in reports]

    assert np.abs(reports[np.argmax(chances)] - BELIEF).max() <= 4 * 0.02


@pytest.mark.parametrize("mechanism", ["standard", "womac", "elf", "ftrl"])
def test_everyones_chances_add_up_to_one(mechanism):
    forecasts = np.column_stack([BELIEF, RIVALS[1]])

    chances = [exact_chance(np.roll(forecasts, shift, axis=1), BELIEF, mechanism) for shift in range(3)]

    assert sum(chances) == pytest.approx(1)


def test_a_large_case_is_refused():
    with pytest.raises(ValueError, match="too many to enumerate"):
        exact_chance(np.zeros((10, 5)), np.zeros(10), "elf")
