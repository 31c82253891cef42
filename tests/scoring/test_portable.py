import os
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from scoring.portable import multiplier

FITS = """
from hashlib import sha256
import numpy as np
from scoring.regression import predict_held_out

rng = np.random.default_rng(0)
for questions, members in (50, 85), (60, 12):
    features = rng.integers(-400, 400, (questions, members)) / 100
    outcomes = rng.integers(0, 2, questions) / 1
    for logistic in False, True:
        whole, others = predict_held_out(features, outcomes, 3, np.arange(members), logistic)
        print(whole.hex(), sha256(others.tobytes()).hexdigest())
"""


@pytest.mark.parametrize("terms", [1, 2, 128, 1000])
def test_a_product_is_accurate_and_the_same_in_any_order_of_adding(terms):
    rng = np.random.default_rng(0)
    left, right = rng.uniform(0.9, 1, (3, terms)) * [[1e-30], [-1], [0]], rng.uniform(7, 8, (terms, 2))
    product, order = multiplier(right)(left), rng.permutation(terms)
    assert np.array_equal(product, multiplier(right[order])(left[:, order]))
    exact = np.vectorize(Fraction)(left) @ np.vectorize(Fraction)(right)
    assert product == pytest.approx(exact.astype(float), rel=1e-15, abs=0)


def test_the_regressions_give_the_same_bits_on_an_older_processor():
    def fits(**settings):
        return subprocess.check_output([sys.executable, "-c", FITS], env=os.environ | settings, text=True)

    # OpenBLAS then takes its kernels with no fused multiply-add. Other libraries ignore this.
    assert fits(OPENBLAS_CORETYPE="Nehalem", OPENBLAS_NUM_THREADS="1") == fits()
