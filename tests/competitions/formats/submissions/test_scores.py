import pytest

from competitions.formats.submissions.scores import score_texts
from scoring import metrics


@pytest.mark.parametrize(
    "scores, texts",
    [
        ([44463.219, 0.5, 0, -0.25], ["44,463.2", "0.500000", "0.00000", "-0.250000"]),
        ([123456.7, 999999.7, 12345678.9], ["123,457", "1,000,000", "12,345,679"]),
        ([1e-15, 1.7e308], ["1.00000e-15", "1.70000e+308"]),
        ([0.98765412, 0.98765414, 0.9], ["0.98765412", "0.98765414", "0.900000"]),
        ([12345678.91, 12345678.94], ["12,345,678.91", "12,345,678.94"]),
        ([0.1, 0.1 + 2**-56], ["0.10000000000000001", "0.10000000000000002"]),
    ],
)
def test_scores_have_enough_digits_to_be_told_apart(scores, texts):
    assert score_texts(metrics.get("rmse"), scores * 2) == dict(zip(scores, texts, strict=True))
