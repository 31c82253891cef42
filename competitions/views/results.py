from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from ..selectors.access import Access
from .guards import tournament_page
from .responses import show


@require_safe
@tournament_page
def result(request: HttpRequest, access: Access) -> HttpResponse:
    return show(request, access, "results/awaited")
