"""What a route does under a format that it was not written for."""

from itertools import product

import pytest

from .routes import all_routes
from .test_permissions import WRITES, answers
from .world import FORMATS, build_world

pytestmark = [pytest.mark.django_db, pytest.mark.either_database]


def test_a_route_that_states_its_format_is_a_404_under_any_other():
    world, tried = build_world(), set()
    for role in "visitor", "entrant", "host":
        client = world.client(role)
        for route, format in product(all_routes(), FORMATS):
            if route.format not in (None, format):
                path = world.paths(route, format)[0]
                responses = answers(client, path, ["get", *WRITES])
                assert {each.status_code for each in responses.values()} == {404}, (role, path)
                tried.add((format, path.startswith("/api/")))
    assert tried == set(product(FORMATS, [True, False]))


def test_a_formats_own_view_states_its_format_or_else_leads_to_the_other_formats_page():
    world, led = build_world(), {}
    assert [
        each for each in all_routes() if each.format and each.written_for not in (None, each.format)
    ] == []
    for visit in world.visits():
        if "slug" in visit.route.parameters and visit.route.written_for not in (None, visit.format):
            responses = [world.client(role).get(visit.path, follow=True) for role in ("entrant", "host")]
            led[visit.path] = [each.request["PATH_INFO"] for each in responses if each.status_code == 200]
    assert led == {"/t/set/forecast/": ["/t/set/submit/"], "/t/set/host/": ["/t/set/host/test-set/"]}
