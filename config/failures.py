"""Answers for a request that the site had no room for, or could not store."""

import errno
import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.views import defaults

from competitions.core import limits

from .large_bodies import large_route
from .proxy import Handler

REFUSALS = {
    413: (
        "too_large",
        "That is too large",
        "Nothing was saved. A file can be at most {megabytes} MB, "
        f"and a form or a JSON body {limits.REQUEST_BYTES // limits.MEGABYTE} MB.",
    ),
    429: (
        "busy",
        "Too many large files at once",
        "Nothing was saved. Wait for your other uploads to finish, and send this one again.",
    ),
    503: (
        "unavailable",
        "The site cannot do that just now",
        "Its disk is full, or its database is away. Try again shortly, or tell whoever runs the site. "
        "Forecasts that were shown as saved are safe.",
    ),
}
FOR_MEMBERS = (
    " A test set may take a larger submission or solution, but only from its entrants and hosts."
    " Check that you are signed in, or that your token is right."
)


def refuse_unread_bodies(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        status = request.META.get("brierpatch.unread")  # set by web_server.py
        return _refusal(request, status) if status else get_response(request)

    return middleware


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    no_room = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    if no_room or isinstance(error, OperationalError | InterfaceError):
        return _refusal(request, 503)
    return defaults.server_error(request)


def _refusal(request: HttpRequest, status: int) -> HttpResponse:
    code, title, message = REFUSALS[status]
    headers = {} if status == 413 else {"Retry-After": "5"}
    if status == 413:
        most = request.META["brierpatch.most_file_bytes"]
        message = message.format(megabytes=most // limits.MEGABYTE)
        message += FOR_MEMBERS * (most == limits.UPLOAD_BYTES and bool(large_route(request.path_info)))
    if request.path.startswith(reverse("competitions:api_root")):
        return JsonResponse({"code": code, "message": message, "faults": []}, status=status, headers=headers)
    page = render_to_string("refusal.html", {"title": title, "message": message})
    return HttpResponse(page, status=status, headers=headers)
