"""An account form that is sent twice gets the first answer again, with its cookies.

The browser shows only the second answer, and may have dropped the first one's cookies. It may also have taken
them, and signing in changes the CSRF cookie, so this wraps the session and CSRF middleware. The app's own
guard cannot do that: it runs inside them, and its table must not hold cookies.
"""

import time

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils.crypto import salted_hmac

from ..proxy import Handler

REMEMBERED_SECONDS = 30
UNDER_WAY = "under way"


def repeat_first_answer(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        browser = request.COOKIES.get(settings.CSRF_COOKIE_NAME)
        if not (browser and _is_account_form(request)):
            return get_response(request)
        key = _key(request, browser)
        if not cache.add(key, UNDER_WAY, REMEMBERED_SECONDS):
            return _first_answer(key) or get_response(request)
        response = get_response(request)
        if not isinstance(response, HttpResponseRedirect):  # refused, so sending it again does no harm
            cache.delete(key)
            return response
        renewed = response.cookies.get(settings.CSRF_COOKIE_NAME)
        for each in {key, _key(request, renewed.value if renewed else browser)}:
            cache.set(each, (response.url, response.cookies), REMEMBERED_SECONDS)
        return response

    return middleware


def _is_account_form(request: HttpRequest) -> bool:
    return (
        request.method == "POST"
        and request.path_info.startswith("/accounts/")
        and request.content_type == "application/x-www-form-urlencoded"
        and b"csrfmiddlewaretoken=" in request.body  # which differs on each showing of a form
    )


def _key(request: HttpRequest, browser: str) -> str:
    sent = repr((browser, request.get_full_path(), request.body))
    return "sent-form:" + salted_hmac(__name__, sent, algorithm="sha256").hexdigest()


def _first_answer(key: str) -> HttpResponseRedirect | None:
    while (answer := cache.get(key)) == UNDER_WAY:
        time.sleep(0.05)
    if answer is None:
        return None
    url, cookies = answer
    response = HttpResponseRedirect(url, headers={"Cache-Control": "no-store"})
    response.cookies = cookies
    return response
