"""Reading pages, and posting their forms as a browser without JavaScript would."""

import re

from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile


def soup_of(response):
    return BeautifulSoup(response.content.decode(), "html.parser")


def text_of(response):
    return " ".join(" ".join(word for word in soup_of(response).stripped_strings).split()).replace(" .", ".")


def says(response):
    """The text of what a page states, by its `data-says` code, so that no test rests on the wording."""
    found = {}
    for element in soup_of(response).select("[data-says]"):
        found.setdefault(element["data-says"], []).extend(element.stripped_strings)
    return {code: " ".join(words) for code, words in found.items()}


def figures_in(text):
    return set(re.findall(r"\d+(?:[.,]\d+)*%?", text))


def figures(response, code):
    return figures_in(says(response)[code])


def notices(response, role):
    """The text of all that have this role: `alert` for a refusal, or `status`."""
    return " ".join(element.text for element in soup_of(response).select(f".notice[role={role}]"))


def faults(response):
    """The codes of the form's errors, by field."""
    errors = response.context["form"].errors.as_data()
    return {field: [error.code for error in each] for field, each in errors.items()}


def form_values(response):
    """What the page's first form for this address would submit untouched."""
    return values_of(soup_of(response).select_one("main form[method=post]:not([action]), form#forecasts"))


def values_of(form):
    values = {}
    for field in form.select("input[name], textarea[name], select[name]"):
        if field.has_attr("disabled") or field.find_parent("fieldset", disabled=True):
            continue
        if field.name == "textarea":
            values[field["name"]] = re.sub("\r?\n", "\r\n", field.text.removeprefix("\n"))
        elif field.name == "select":
            values[field["name"]] = (field.select_one("[selected]") or field.option)["value"]
        elif field.get("type") not in ("radio", "checkbox"):
            values[field["name"]] = field.get("value", "")
        elif field.has_attr("checked"):
            values[field["name"]] = field.get("value", "on")
    return values


def submit(client, path, typed):
    return client.post(path, form_values(client.get(path)) | typed, follow=True)


def previewed(client, path, content):
    """The preview of an uploaded file. Posting to `.redirect_chain[-1][0]` confirms it."""
    return client.post(path, {"file": SimpleUploadedFile("upload.csv", content.encode())}, follow=True)
