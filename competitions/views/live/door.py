"""A host's buttons for the door and the short code."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from ...people.access import Access
from ...walk_ins.codes import code_of, replace_code
from ...walk_ins.joining import lock_door
from ..guards import host_page, refusals_as_messages


@require_POST
@host_page
def door(request: HttpRequest, access: Access) -> HttpResponse:
    tournament, act = access.tournament, request.POST.get("act")
    with refusals_as_messages(request):
        if act == "replace":
            replace_code(tournament, host=request.user)
            messages.success(request, f"The code is now {code_of(tournament)}. The old one no longer works.")
        elif act in ("lock", "unlock"):
            lock_door(tournament, act == "lock", host=request.user)
            messages.success(request, f"The door is {act}ed.")
    return redirect("competitions:roster", tournament.slug)
