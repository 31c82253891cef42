from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from ...people.access import Access
from ..guards import tournament_page
from .joining import come_in


@require_http_methods(["GET", "HEAD", "POST"])
@tournament_page
def live(request: HttpRequest, access: Access) -> HttpResponse:
    if access.entrant is None or "name" in request.POST:
        return come_in(request, access)
    return redirect(access.tournament)
