"""What was typed into a form that was turned away by a redirect goes back into that form."""

from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup, Tag
from django.http import HttpRequest, HttpResponse, HttpResponseBase

KEPT = "brierpatch_kept_values"
MOST_CHARACTERS = 200_000  # they go into the session, which even a visitor has

Values = dict[str, list[str]]


def keep_values(request: HttpRequest) -> bool:
    values = {name: given for name, given in request.POST.lists() if name != "csrfmiddlewaretoken"}
    if fits := bool(values) and len(repr(values)) <= MOST_CHARACTERS:
        request.session[KEPT] = [request.path, values]
    return fits


def take_values(request: HttpRequest, action: str) -> Values | None:
    """For a page that would rather put its own form's values back itself."""
    path, values = request.session.get(KEPT, ("", None))
    if request.method != "GET" or path != action:
        return None
    del request.session[KEPT]
    return values


def put_values_back(request: HttpRequest, response: HttpResponseBase) -> None:
    """Into the next whole page that they are shown, if it has the form."""
    is_page = response.get("Content-Type", "").startswith("text/html") and "HX-Request" not in request.headers
    if not (isinstance(response, HttpResponse) and is_page and response.status_code == 200):
        return
    if request.user.is_authenticated and KEPT in request.session:
        path, values = request.session.pop(KEPT)
        page = BeautifulSoup(response.content, "html.parser")
        for form in page.select("form[method=post]"):
            if urlsplit(urljoin(request.path, str(form.get("action", "")))).path == path:
                _fill(form, values)
        response.content = page.encode()


def _fill(form: Tag, values: Values) -> None:
    fields = form.select("input[name], textarea[name], select[name]")
    if not any(field["name"] in values for field in fields):
        return  # another form for the same address
    for field in fields:
        given = values.get(str(field["name"]), [])
        if field.get("type") in ("radio", "checkbox") and not field.has_attr("disabled"):
            _mark(field, "checked", field.get("value", "on") in given)
        elif given and field.name == "select":
            for option in field.select("option"):
                _mark(option, "selected", option.get("value") in given)
        elif given and field.name == "textarea":
            field.string = "\n" + given[0]  # a browser drops the first line break
        elif given:
            field["value"] = given[0]
    for fold in form.find_parents("details"):
        fold["open"] = ""


def _mark(tag: Tag, attribute: str, wanted: bool) -> None:
    del tag[attribute]
    if wanted:
        tag[attribute] = ""
