import pytest

from tests.factories import host_of, in_days, make_entrant, make_tournament


@pytest.fixture
def cup(db):
    return make_tournament(allow_proposals=True, closes_at=in_days(30), team_size=3)


@pytest.fixture
def host(cup):
    return host_of(cup)


@pytest.fixture
def ada(cup):
    return make_entrant(cup, "Ada")
