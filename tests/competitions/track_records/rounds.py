"""Small tournaments around one person."""

import csv
import io

from competitions.people.entry import join_tournament
from competitions.people.invitations import create_invitation
from competitions.track_records.sharing import share_record
from tests.competitions.api.calls import Caller
from tests.factories import (
    body_of,
    forecast,
    host_of,
    make_question,
    make_tournament,
    make_user,
    resolve,
    work,
)


def enter(tournament, user, **options):
    invitation = create_invitation(tournament, host=host_of(tournament))
    return join_tournament(tournament, user, invitation=invitation, **options)


def start(slug, user, *, rivals=4, **settings):
    """Returns the tournament, and its entries with the user's first."""
    tournament = make_tournament(slug, **{"title": slug.title(), "mechanism": "standard"} | settings)
    users = [user, *(make_user(f"Rival {number}") for number in range(rivals))]
    return tournament, [enter(tournament, each) for each in users]


def ask(entrants, chances, **fields):
    question = make_question(entrants[0].tournament, **fields)
    for entrant, chance in zip(entrants, chances, strict=False):
        if chance is not None:
            forecast(entrant, question, *(chance if isinstance(chance, tuple) else [chance]))
    return question


def one_question(slug, user, **settings):
    """The user says 90% and a rival 60%, and it happens."""
    tournament, entrants = start(slug, user, rivals=1, **settings)
    resolve(ask(entrants, [0.9, 0.6], topic=f"About {slug}"), "yes")
    work()
    return tournament, entrants


def own(user):
    return Caller(user).get("me/record/")


def share(user, *slugs):
    return share_record(user, name="Oracle", tournaments=slugs)


def seen(shared, reader=None):
    return Caller(reader).get(f"records/{shared.token}/")


def places(record):
    return {each["tournament"]: each["place"] for each in record["entries"]["results"]}


def csv_rows(response):
    return list(csv.DictReader(io.StringIO(body_of(response).removeprefix("\ufeff"))))
