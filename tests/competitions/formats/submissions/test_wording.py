"""A test set's pages speak of rows and predictions, and never of questions and forecasts."""

import re

import pytest

from competitions.core.glossary import TAG
from tests.every_route.world import TEST_SET, build_world, close_test_set, trial
from tests.factories import work
from tests.publishing import publish, reopen, seal

FOREIGN = re.compile(r".{0,50}\b(?:forecast(?!er)|question|outcome).{0,50}", re.IGNORECASE)


def foreign_words(world):
    found = set()
    for role in "entrant", "host":
        client = world.client(role)
        for visit in world.visits([TEST_SET]):
            if visit.path.startswith("/t/"):
                page = trial(client, "get", visit.path)
                if page.status_code == 200 and "html" in page["Content-Type"]:
                    text = " ".join(TAG.sub(" ", page.body.decode()).split())
                    found |= {(visit.name, each) for each in FOREIGN.findall(text)}
    return found


@pytest.mark.django_db
def test_no_page_of_a_test_set_has_the_words_of_questions():
    world = build_world()
    work()
    found = foreign_words(world)
    close_test_set(world)
    seal(world.test_set)
    found |= foreign_words(world)
    publish(world.test_set)
    reopen(world.test_set, "A target was wrong.")
    work()
    assert not found | foreign_words(world)
