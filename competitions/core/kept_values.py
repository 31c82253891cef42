"""A form that is turned away by a redirect keeps its values, in the session, until the next page."""

from typing import TypeVar

from django.forms import BaseForm
from django.http import HttpRequest, HttpResponseBase
from django.utils.datastructures import MultiValueDict

KEPT = "brierpatch_kept_values"
MOST_CHARACTERS = 200_000  # they go into the session, which even a visitor has

Values = dict[str, list[str]]
Form = TypeVar("Form", bound=BaseForm)


def keep_values(request: HttpRequest) -> bool:
    values = {name: given for name, given in request.POST.lists() if name != "csrfmiddlewaretoken"}
    if fits := bool(values) and len(repr(values)) <= MOST_CHARACTERS:
        request.session[KEPT] = [request.path, values]
    return fits


def kept_values(request: HttpRequest, action: str = "") -> "MultiValueDict[str, str]":
    """What was kept from the form that posts to `action`, or to this page."""
    path, values = request.session.get(KEPT, ("", {})) if request.user.is_authenticated else ("", {})
    return MultiValueDict(values if path == (action or request.path) else {})


def refilled(request: HttpRequest, form: Form) -> Form:
    """Bind an unbound form to its kept values, just before it is rendered.

    A view must not bind to them any earlier, or it would save them on a GET.
    """
    if not form.is_bound and any(name in kept_values(request) for name in form.fields):
        form.full_clean()  # while it is unbound, so that it shows no errors
        form.data, form.is_bound = kept_values(request), True
    return form


def take_values(request: HttpRequest, action: str) -> Values | None:
    """For the forecast form, which gives a visitor their values back too."""
    path, values = request.session.get(KEPT, ("", None))
    if request.method != "GET" or path != action:
        return None
    del request.session[KEPT]
    return values


def forget_values(request: HttpRequest, response: HttpResponseBase) -> None:
    """They last until a whole page has been shown, whether or not it had their form."""
    is_page = response.get("Content-Type", "").startswith("text/html") and "HX-Request" not in request.headers
    if is_page and response.status_code == 200 and request.user.is_authenticated:
        request.session.pop(KEPT, None)
