"""A series, for the world."""

from competitions.models import Series
from competitions.series.consent import answer_on_entering
from competitions.series.hosting import add_tournament, create_series, update_series
from tests.factories import make_tournament

SERIES_ROUTES = {"series", "series_entries", "host_series", "series_gradebook"}
SERIES_ROUTES |= {"api_all_series", "api_series", "api_series_table", "api_series_gradebook"}


def add_series(tournaments, host, entrants, text):
    """Of both tournaments. Ada and Ben have agreed in the second, and are asked about the first."""
    words = {"title": text.format("Season"), "description": text.format("About")}
    series = create_series(host=host, slug="season", tournaments=tournaments, **words)
    for entrant in entrants[:2]:
        answer_on_entering(tournaments[1], entrant.user)
    return {"series": [series.slug]}


def grow_series(world, step):
    host = world.people["host"]
    add_tournament(Series.objects.get(), make_tournament(f"round-{step}", host=host), host=host)


def count_the_best(host):
    update_series(Series.objects.get(), host=host, best=1)
