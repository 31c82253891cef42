"""tests/every_route/test_forms.py checks that every form keeps its values. This is how long they last."""

import pytest

from tests.factories import client_for, host_of, make_tournament
from tests.pages import form_values

pytestmark = pytest.mark.django_db
PAGE = "/t/cup/host/settings/"


def test_kept_values_are_shown_once_and_are_not_saved():
    cup = make_tournament()
    title, client = cup.title, client_for(host_of(cup))
    typed = form_values(client.get(PAGE)) | {"title": "Typed", "csrfmiddlewaretoken": "x" * 64}
    client.handler.enforce_csrf_checks = True
    page = client.post(PAGE, typed, headers={"Referer": f"http://testserver{PAGE}"}, follow=True)
    assert form_values(page)["title"] == "Typed"
    cup.refresh_from_db()
    assert cup.title == form_values(client.get(PAGE))["title"] == title
