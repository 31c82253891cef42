"""To outsiders, a series with a members-only tournament is the same as one without it."""

import re
from datetime import timedelta

import pytest
import time_machine
from django.db import transaction

from competitions.series.hosting import add_tournament, take_out_tournament, update_series
from tests.competitions.series.rounds import a_round, a_series, enter, finish, people
from tests.factories import client_for, make_user, verified, work

from .routes import all_routes
from .test_leaks import CSRF_TOKEN, START
from .with_series import SERIES_ROUTES

pytestmark = [pytest.mark.django_db, pytest.mark.either_database]

PAGES = ["/", "/t/open/", "/t/open/host/settings/", "/t/open/host/settings/copy/", "/account/data.json"]


def play(smtp, *, with_hidden):
    with transaction.atomic(), time_machine.travel(START, tick=False) as clock:
        host, (member, helper) = make_user("Host", may_host=True), people("Member", "Helper")
        outsider, seen = verified(make_user("Outsider", email="outsider@example.org")), []
        series = a_series(shown := a_round("open", host))
        shown.hosts.create(user=helper)
        enter(shown, outsider, 0.9), enter(shown, member, 0.1)
        routes = [each for each in all_routes() if each.short_name in SERIES_ROUTES]
        paths = [*PAGES, *(each.path({"series": "league"}) for each in routes), "/series/league/?q=secret"]

        def look():
            work()
            mail = [re.sub(r"/opt-out/\S+", "", each.get_content()) for each in smtp.take()]
            responses = [
                client.get(path) for client in map(client_for, (None, outsider, helper)) for path in paths
            ]
            bodies = [re.sub(rb"user\d+", b"", CSRF_TOKEN.sub(b"", each.getvalue())) for each in responses]
            seen.append((mail, [each.status_code for each in responses], bodies))
            clock.shift(timedelta(hours=1))

        if with_hidden:
            add_tournament(series, hidden := a_round("hidden", host, visibility="members"), host=host)
            enter(hidden, member, 0.9, name="Secret name")
            finish(hidden)
        update_series(series, host=host, best=2)
        look()
        finish(shown)
        update_series(series, host=host, best=1)
        inside = client_for(member).get("/api/v1/series/league/table/").json()["results"]
        look()
        if with_hidden:
            take_out_tournament(series, hidden, host=host)
        look()
        transaction.set_rollback(True)
    return seen, inside


def test_no_page_total_change_or_mail_tells_of_a_members_only_tournament(smtp):
    (one, inside_one), (other, inside_other) = (play(smtp, with_hidden=each) for each in (False, True))
    assert one == other and inside_one != inside_other
    assert "best result" in one[1][0][-1] and one[1][1].count(200) > 20
