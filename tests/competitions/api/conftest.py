import pytest

from tests.factories import CHOICE, NUMERIC, host_of, make_entrant, make_question, make_tournament

from .calls import Caller


@pytest.fixture
def cup(db):
    tournament = make_tournament()
    make_question(tournament, key="rain", topic="Weather")
    make_question(tournament, key="colour", shape=CHOICE)
    make_question(tournament, key="degrees", shape=NUMERIC, topic="Weather")
    return tournament


@pytest.fixture
def host(cup):
    return Caller(host_of(cup))


@pytest.fixture
def ada(cup):
    return Caller(make_entrant(cup, "Ada").user)


@pytest.fixture
def visitor(db):
    return Caller()
