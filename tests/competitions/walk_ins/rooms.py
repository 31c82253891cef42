from django.test import Client

from tests.factories import make_tournament
from tests.pages import submit

SECRET = "5" * 64


def make_room(slug="cup", **settings):
    return make_tournament(slug, **{"mechanism": "standard", "walk_ins": True} | settings)


def phone_in(tournament, name="Sam"):
    """A browser that has walked in. Its `entrant` is the entry."""
    phone, path = Client(), f"/t/{tournament.slug}/live/"
    assert phone.post(path, {"name": name}).url == path
    phone.entrant = tournament.entrants.latest("number")
    return phone


def answer(phone, chance, number=1, **more):
    """Save a chance, in percent, on the ordinary forecast form."""
    path = f"/t/{phone.entrant.tournament.slug}/forecast/"
    return submit(phone, path, {f"forecast-{number}-0": str(chance)} | more)
