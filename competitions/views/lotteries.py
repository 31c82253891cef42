"""A page shows a lottery only where it is official, or on request. The API and the CSV have them all."""

from django.http import HttpRequest

from scoring import registry

from ..models import Tournament


def unasked_lotteries(request: HttpRequest, tournament: Tournament) -> set[str]:
    """The names of the lotteries to leave out. Asking for one of them is a request for them all."""
    every = registry.mechanisms().values()
    unofficial = {each.name for each in every if each.lottery and each.name != tournament.mechanism}
    return set() if "lotteries" in request.GET or request.GET.get("mechanism") in unofficial else unofficial
