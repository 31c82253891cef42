import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from competitions.formats.questions.writing import update_question
from competitions.formats.submissions.data_uploads import add_file
from competitions.people.invitations import create_invitation
from competitions.people.tokens import create_token
from competitions.tables.source import Source
from competitions.tournaments.settings import update_tournament
from tests.competitions.formats.submissions.worlds import add_bar, send
from tests.factories import (
    host_of,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    move_crowds,
    resolve,
    work,
)

from .with_discussion import grow_comments
from .with_proposals import grow_proposals
from .with_series import grow_series
from .with_slices import sliced_paths
from .world import answer, build_world, resolve_public, trial

pytestmark = pytest.mark.django_db

# They stream one question at a time, so that no export is ever whole in memory.
STREAMED = {"export", "api_export_forecasts"}


def query_counts(world):
    counts = {}
    for role in ("entrant", "host", "administrator"):
        client = world.client(role)
        for visit in world.visits():
            if visit.name not in STREAMED | {"api_schema"}:
                whole = visit.path + "?tournaments=cup" * (visit.name == "api_metaculus_posts")
                for path in whole, *sliced_paths(visit):
                    trial(client, "get", path)  # a board is loaded once, then kept
                    with CaptureQueriesContext(connection) as queries:
                        trial(client, "get", path)
                    counts[role, path] = len(queries)
    return counts


def grow(world, step):
    tournament, host = world.tournament, host_of(world.tournament)
    questions = [make_question(tournament), make_question(tournament)]
    for entrant in (world.entrants[0], make_entrant(tournament)):
        for question in questions:
            answer(entrant, question, 0.3)
    update_question(world.questions["first"], host=host, title=f"Wording {step}")
    resolve(questions[0], 1)
    grow_series(world, step)
    grow_proposals(tournament, world.entrants[0], step)
    grow_comments(world, questions[0])
    create_token(world.people["entrant"], f"Token {step}")
    for each in tournament, world.test_set:
        create_invitation(each, host=host)
        each.hosts.create(user=make_user())
    make_entrant(make_tournament(f"more-{step}", host=host), "Newcomer")
    make_tournament(f"others-{step}")
    add_bar(world.test_set, f"Bar {step}", 1, 0, 1, 0)
    add_file(world.test_set, Source(f"more-{step}.csv", b"x"), host=host)
    for entrant in world.test_set.entrants.get(number=1), make_entrant(world.test_set):
        send(entrant, 1, 0, 1, 0)
    work()
    move_crowds()


def test_no_page_or_endpoint_makes_more_queries_as_its_lists_grow():
    world = build_world()
    # With none left, the page would drop its form.
    update_tournament(world.test_set, host=host_of(world.tournament), daily_submissions=50)
    resolve_public(world)
    grow(world, 0)
    before = query_counts(world)
    for step in range(1, 4):
        grow(world, step)
    assert query_counts(world) == before
