"""A form that is sent twice, as by a double click, is handled once.

A browser shows only the answer to its last request, so the repeat is given the first one's answer. The two
may reach different processes, so the database decides which came first.
"""

import time
from collections.abc import Callable
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils import timezone

from ..models import SentForm
from .arrival import arrival_of

REPEATS_WITHIN = timedelta(seconds=10)  # of the first one's answer; later, the person means it
LONGEST_WAIT = timedelta(seconds=60)  # after that, the first one's process has died
POLL_SECONDS = 0.05


def handle_once(
    request: HttpRequest, respond: Callable[[], HttpResponseBase], *, is_known: bool
) -> HttpResponseBase:
    """Call `respond`, unless this form has just been sent: then repeat the first one's answer.

    Only a redirect is remembered. A form that is shown again has saved nothing, so it can run twice.
    """
    if "csrfmiddlewaretoken" not in request.POST:
        return respond()
    browser = sha256(request.META.get("CSRF_COOKIE", "").encode()).hexdigest()
    digest, arrived_at = _digest(request, browser), arrival_of(request)
    # A sender who is not known may be repeating the form that deleted their account, but begins nothing.
    while not (is_known and _begin(digest, browser, arrived_at)):
        if answer := _first_answer(digest, arrived_at):
            return _repeated(request, answer)
        if not is_known:
            return respond()
    answer = None
    try:
        response = respond()
        if isinstance(response, HttpResponseRedirect):
            answer = {"location": response.url, "messages": _waiting_messages(request)}
        return response
    finally:
        _finish(digest, answer)


def _digest(request: HttpRequest, browser: str) -> str:
    """Identifies one sending of a form, by its browser, address, values and files.

    Django masks the CSRF token afresh for each page, so the same values on a new page are a new form.
    """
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


def _first_answer(digest: str, arrived_at: datetime) -> dict[str, Any] | None:
    """The answer that this form got the first time, waiting if that is still being handled.

    None if this is the first time, or that left no answer.
    """
    recent = SentForm.objects.filter(pk=digest)
    while recent.filter(answer__isnull=True, at__gt=timezone.now() - LONGEST_WAIT).exists():
        time.sleep(POLL_SECONDS)
    return recent.filter(at__gt=arrived_at - REPEATS_WITHIN).values_list("answer", flat=True).first()


@transaction.atomic
def _begin(digest: str, browser: str, arrived_at: datetime) -> bool:
    """Note that this form is being handled. False if the same form got here first."""
    now, own = timezone.now(), SentForm.objects.filter(browser=browser)
    # After any other form, the same one again is a change of mind.
    own.filter(answer__isnull=False).exclude(pk=digest, at__gt=arrived_at - REPEATS_WITHIN).delete()
    own.filter(answer__isnull=True, at__lte=now - LONGEST_WAIT).delete()
    return SentForm.objects.get_or_create(pk=digest, defaults={"browser": browser, "at": now})[1]


def _finish(digest: str, answer: dict[str, Any] | None) -> None:
    if answer:
        SentForm.objects.filter(pk=digest).update(answer=answer, at=timezone.now())
    else:
        SentForm.objects.filter(pk=digest).delete()


def discard_sent_forms() -> None:
    old = SentForm.objects.filter(at__lt=timezone.now() - 2 * LONGEST_WAIT)
    if old.exists():
        old.delete()
