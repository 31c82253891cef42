"""A browser shows only the answer to its last tap, so a repeated form is given the first one's answer."""

from collections.abc import Callable
from hashlib import sha256
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect

from ..core.arrival import arrival_of
from ..people.taps import answer_to_first_tap, begin_tap, end_tap


def once(request: HttpRequest, respond: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    """Only a redirect is remembered. A form that is shown again has saved nothing, so it can run twice."""
    if "csrfmiddlewaretoken" not in request.POST:
        return respond()
    browser = sha256(request.META.get("CSRF_COOKIE", "").encode()).hexdigest()
    digest, arrived_at = _digest(request, browser), arrival_of(request)
    # One who is signed out may be repeating the form that deleted their account, but begins nothing.
    while not (request.user.is_authenticated and begin_tap(digest, browser, arrived_at)):
        if answer := answer_to_first_tap(digest, arrived_at):
            return _repeated(request, answer)
        if not request.user.is_authenticated:
            return respond()
    answer = None
    try:
        response = respond()
        if isinstance(response, HttpResponseRedirect):
            answer = {"location": response.url, "messages": _waiting_messages(request)}
        return response
    finally:
        end_tap(digest, answer)


def _digest(request: HttpRequest, browser: str) -> str:
    """Django masks the CSRF token afresh for each page, so the same values on a new page are a new form."""
    form = (browser, request.get_full_path(), sorted(request.POST.lists()))
    digest = sha256(repr(form).encode())
    for file in request.FILES.values():
        digest.update(file.read())  # type: ignore[union-attr]
        file.seek(0)  # type: ignore[union-attr]
    return digest.hexdigest()


def _waiting_messages(request: HttpRequest) -> list[tuple[int, str]]:
    storage: Any = messages.get_messages(request)
    waiting = [(message.level, str(message)) for message in storage]
    storage.used = False
    return waiting


def _repeated(request: HttpRequest, answer: dict[str, Any]) -> HttpResponseBase:
    list(messages.get_messages(request))  # the browser may have taken the first answer's already
    for level, text in answer["messages"]:
        messages.add_message(request, level, text)
    return HttpResponseRedirect(answer["location"])
