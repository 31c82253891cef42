"""Small tournaments, and reading a series' table."""

from competitions.people.entry import join_tournament
from competitions.people.invitations import create_invitation
from competitions.series.consent import answer_on_entering
from competitions.series.hosting import create_series
from tests import publishing
from tests.competitions.api.calls import Caller
from tests.factories import forecast, host_of, make_question, make_tournament, make_user, resolve

S = "series/league/"


def people(*names):
    return [make_user(name) for name in names]


def a_round(slug, host, **settings):
    settings = {"title": slug.title(), "mechanism": "standard"} | settings
    make_question(tournament := make_tournament(slug, host=host, **settings))
    return tournament


def a_series(*tournaments, slug="league", **settings):
    host = host_of(tournaments[0])
    return create_series(host=host, slug=slug, title="The League", tournaments=tournaments, **settings)


def enter(tournament, user, chance, *, name="", linked=True):
    """`linked` is None for someone who has not answered."""
    invitation = create_invitation(tournament, host=host_of(tournament))
    entrant = join_tournament(tournament, user, name=name, invitation=invitation)
    if linked is not None:
        answer_on_entering(tournament, user, linked=linked)
    forecast(entrant, tournament.questions.get(), chance)
    return entrant


def finish(*tournaments):
    """It happens, so the highest chance wins."""
    for tournament in tournaments:
        resolve(tournament.questions.get(), 1)
        publishing.publish(tournament)


def played(tournament, *best_first):
    for at, user in enumerate(best_first):
        enter(tournament, user, (9 - at) / 10)
    finish(tournament)


def table(reader=None):
    rows = Caller(reader).get(f"{S}table/?page_size=1000")["results"]
    return [(row["name"], row["points"]) for row in rows]
