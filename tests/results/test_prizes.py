import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.results.prizes import share_prizes


@pytest.mark.parametrize(
    ("ranks", "prizes", "cents"),
    [
        ({7: 1, 3: 2, 5: 3}, [500, 200], {7: 500, 3: 200, 5: 0}),
        ({7: 1, 3: 2, 5: 2, 1: 4}, [500, 200, 100, 50], {7: 500, 3: 150, 5: 150, 1: 50}),
        ({9: 1, 2: 1, 4: 1}, [10_000, 1], {2: 3334, 4: 3334, 9: 3333}),
        ({1: 1}, [500, 200], {1: 500}),
        ({1: 1}, [], {1: 0}),
    ],
)
def test_tied_entrants_share_their_places(ranks, prizes, cents):
    assert {place.entrant: place.cents for place in share_prizes(ranks, prizes)} == cents


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(0, 3), max_size=9), st.lists(st.integers(0, 10**9), max_size=9))
def test_no_cent_is_made_or_lost(scores, prizes):
    ranks = {number: 1 + sum(other < score for other in scores) for number, score in enumerate(scores)}
    places = share_prizes(ranks, prizes)
    assert sum(place.cents for place in places) == sum(prizes[: len(scores)])
    assert all(abs(a.cents - b.cents) <= 1 for a in places for b in places if a.place == b.place)
