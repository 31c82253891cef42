from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from ...selectors.access import Access
from ..guards import host_page
from ..responses import show


@require_safe
@host_page
def publish(request: HttpRequest, access: Access) -> HttpResponse:
    return show(request, access, "console/publish")
