import pytest

from tests.browser import said, sign_in, unfold
from tests.config.test_other_ways_in import code_in
from tests.factories import make_user, work
from tests.receiver import Receiver
from tests.shared import shared

pytestmark = pytest.mark.either_database


def test_a_google_form_is_imported_claimed_by_address_and_shown_on_another_site(
    live_server, new_page, smtp, settings
):
    settings.BRIERPATCH = settings.BRIERPATCH | {"SITE_URL": live_server.url}
    host = new_page()
    sign_in(host, make_user(may_host=True), live_server)
    host.goto(f"{live_server.url}/import/")
    for field, name in ("forecasts", "responses"), ("questions", "questions"):
        host.set_input_files(f"[name={field}]", shared(f"data/google_form/{name}.csv"))
    host.get_by_role("button", name="Preview").click()
    unfold(host)
    host.fill("[name=slug]", "class")
    host.check("[name=visibility][value=unlisted]")
    host.get_by_role("button", name="Import it").click()
    host.wait_for_selector("progress")
    work()
    said(host, "imported").wait_for()

    pupil = new_page(viewport={"width": 375, "height": 700})
    pupil.goto(f"{live_server.url}/accounts/login/code/")
    pupil.fill("[name=email]", "person02@example.com")
    pupil.keyboard.press("Enter")
    pupil.wait_for_selector("[name=code]")
    work()
    pupil.fill("[name=code]", code_in(*smtp.take()))
    pupil.keyboard.press("Enter")
    said(pupil, "waiting").get_by_role("link").click()
    pupil.click("[name=entry]")
    assert "Entrant 2" in said(pupil, "claimed").inner_text()

    host.goto(f"{live_server.url}/t/class/host/share/")
    frame = host.get_by_label("HTML that embeds the board").input_value()
    with Receiver() as newsletter:
        newsletter.page = f"<h1>Our news</h1>{frame}"
        pupil.goto(newsletter.url)
        rows = pupil.frame_locator("iframe").locator("tbody tr")
        rows.first.wait_for()
        assert rows.count() == 10 and "@" not in "".join(rows.all_inner_texts())
