import math

import pytest

from scoring.lab import presets


def values(curves):
    return {c.mechanism: {x: y.value for x, y in zip(c.x, c.y, strict=True)} for c in curves}


def test_luck_decides_aldous_under_standard_but_not_under_womac():
    oracle, standard, womac = presets.aldous(trials=300)

    assert 100 <= standard.median_rank <= 120
    assert womac.median_rank <= 10
    assert oracle.median_rank == 1
    assert sum(standard.by_rank) == pytest.approx(1)


def test_outflanking_pays_under_standard_and_not_under_the_oracle():
    chances = values(presets.outflanking())

    for curve in chances.values():
        assert curve[0] == pytest.approx(1 / presets.FLANK_ENTRANTS, abs=0.006)
    assert 0.45 < max(chances["standard"].values()) < 0.5
    assert list(chances["oracle"].values()) == sorted(chances["oracle"].values(), reverse=True)


def test_the_honest_one_of_three_forecasters_never_wins_under_standard():
    chances = values(presets.three_forecasters())

    assert [chances["standard"][report] for report in (0, 0.5, 1)] == [0.5, 0, 0.5]
    assert chances["elf"][0.5] == pytest.approx((1 + 0.75 - (0.99 + 0.19) / 2) / 3)
    for lottery in ("elf", "ftrl"):
        assert max(chances[lottery], key=chances[lottery].get) == 0.5


def test_elf_needs_questions_in_step_with_the_field_and_ftrl_with_its_logarithm():
    small, large = presets.growing_field(fields=(10, 100))

    for need in (small, large):
        assert need.ftrl == pytest.approx(math.log(4 * (need.entrants - 1)) / 0.025, rel=0.03)
    assert large.elf > 15 * small.elf
    assert small.elf < small.ftrl
