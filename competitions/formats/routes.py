"""How a page or an API route says that it belongs to one format."""

from django.http import Http404

from ..models import Tournament


def only_under(format: str) -> dict[str, str]:
    """Give this to `path` as its `kwargs`. The route is then a 404 for a tournament of any other format."""
    return {"route_format": format}


def require_format(tournament: Tournament, route_format: str | None) -> None:
    if route_format not in (None, tournament.format):
        raise Http404("A tournament of this format has nothing at this address.")
