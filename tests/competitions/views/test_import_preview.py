import pytest

from competitions.models import Run, Tournament
from tests.competitions.tournaments.test_without_a_shell import previewed
from tests.factories import client_for, make_user, work
from tests.pages import form_values, soup_of, values_of

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("read_again", [False, True])
def test_what_is_typed_about_the_columns_goes_with_either_button(read_again):
    host = client_for(make_user(may_host=True))
    preview, address = previewed(host, "name,Rain?,Shoe size\nAda,90,38\nBen,20,44")
    values = values_of(soup_of(preview).select_one("#settings")) | {
        "title": "Class",
        "columns": "ignore=Shoe size",
    }
    if read_again:
        preview = host.post(address, values | {"read_again": ""}, follow=True)
        assert not Run.objects.exists()
        address, values = preview.redirect_chain[-1][0], form_values(preview)
    assert soup_of(preview).select("#settings [name=columns]")
    host.post(address, values)
    work()
    assert [each.title for each in Tournament.objects.get(title="Class").questions.all()] == ["Rain?"]
