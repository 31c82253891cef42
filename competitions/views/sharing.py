"""What other sites show of a tournament. It is what a visitor may see, whoever asks."""

from collections.abc import Callable
from typing import Any

from csp.decorators import csp_replace
from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.cache import cache_control
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from ..boards.reading import current_board, default_scope, official_mechanism
from ..boards.rows import leading_rows
from ..core.errors import Hidden
from ..core.http import PAGE_SIZE
from ..formats.routes import require_format
from ..people.access import Access, access_to
from ..sharing.colours import accent_styles
from ..sharing.logos import logo_of
from ..sharing.previews import preview_picture
from .guards import View, tournament_page

EMBEDDED_ROWS = 10
YEAR = 365 * 24 * 3600


def embeddable(template: str) -> Callable[[Callable[[Access, int], dict[str, Any]]], View]:
    """Make a page for another site to frame. It reads no cookie and has no form, so it can trick nobody.

    The function gives its context, from a visitor's access and the number of rows that are wanted.
    """

    def decorate(context_of: Callable[[Access, int], dict[str, Any]]) -> View:
        @require_safe
        @transaction.non_atomic_requests
        @xframe_options_exempt
        @csp_replace({"frame-ancestors": None})  # type: ignore[arg-type]
        @cache_control(no_cache=True)
        def view(request: HttpRequest, slug: str, route_format: str | None = None) -> HttpResponse:
            try:
                access = _as_a_visitor(slug)
                require_format(access.tournament, route_format)
            except Http404:
                return HttpResponse(render_to_string(template), status=404)
            asked = request.GET.get("rows", "")
            count = (
                min(int(asked), PAGE_SIZE) if asked.isascii() and asked.isdigit() and len(asked) < 9 else 0
            )
            context = context_of(access, count or EMBEDDED_ROWS) | {"tournament": access.tournament}
            with timezone.override(access.tournament.timezone):
                return HttpResponse(render_to_string(template, context))

        return view

    return decorate


@embeddable("competitions/embed.html")
def embed(access: Access, count: int) -> dict[str, Any]:
    tournament = access.tournament
    if not (board := current_board(access, default_scope(tournament))):
        return {}
    mechanism = official_mechanism(tournament, board)
    ranked, rows = board.rankings[mechanism.name].ranked, leading_rows(tournament, board, mechanism, count)
    return {"board": board, "mechanism": mechanism, "ranked": ranked, "rows": rows}


@require_safe
@transaction.non_atomic_requests
@cache_control(max_age=300)
def preview(request: HttpRequest, slug: str) -> HttpResponse:
    return HttpResponse(preview_picture(_as_a_visitor(slug).tournament), "image/png")


@require_safe
@cache_control(max_age=YEAR)  # its address has its digest
@tournament_page
def logo(request: HttpRequest, access: Access) -> HttpResponse:
    if not (png := logo_of(access.tournament)):
        raise Http404("This tournament has no logo.")
    return HttpResponse(png, "image/png")


@require_safe
@transaction.non_atomic_requests
@cache_control(public=True, max_age=24 * 3600)
def accent(request: HttpRequest, colour: str) -> HttpResponse:
    """The stylesheet for an accent colour. It is a file of its own, because pages have no inline style."""
    return HttpResponse(accent_styles(colour), "text/css")


def _as_a_visitor(slug: str) -> Access:
    try:
        return access_to(slug, AnonymousUser())
    except Hidden:
        raise Http404("No such tournament.") from None
