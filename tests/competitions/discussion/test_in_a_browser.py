from playwright.sync_api import expect

from tests.browser import said, sign_in
from tests.factories import host_of, make_entrant, make_question, make_tournament

PHONE = {"width": 375, "height": 700}


def test_an_entrant_asks_and_talks_and_a_host_answers_and_approves(live_server, new_page, tmp_path):
    cup = make_tournament()
    make_question(cup, title="Will it rain in Leeds on Friday?")
    ada, host = new_page(viewport=PHONE, java_script_enabled=False), new_page()
    sign_in(ada, make_entrant(cup, "Ada").user, live_server)
    sign_in(host, host_of(cup), live_server)

    ada.goto(f"{live_server.url}/t/cup/questions/1/")
    expect(said(ada, "reaches-hosts")).to_be_visible()
    ada.get_by_label("Your comment").fill("Does **drizzle** count?")
    ada.get_by_role("button", name="Send to the hosts").click()
    expect(said(ada, "for-hosts")).to_be_in_viewport()
    ada.screenshot(path=tmp_path / "question.png", full_page=True)
    ada.get_by_role("link", name="Discussion").click()
    ada.get_by_label("Your comment").fill("Good luck, all")
    ada.get_by_role("button", name="Post").click()
    expect(said(ada, "unapproved")).to_be_visible()

    host.goto(f"{live_server.url}/t/cup/host/")
    said(host, "to-comments").get_by_role("link").click()
    host.get_by_text("Answer with a clarification for all").click()
    host.get_by_label("Clarification, in Markdown").fill("Any rain counts.")
    host.screenshot(path=tmp_path / "console.png", full_page=True)
    host.get_by_role("button", name="Clarify for everyone").click()
    host.get_by_role("button", name="Approve", exact=True).click()
    expect(said(host, "none-waiting")).to_be_visible()
    host.get_by_role("link", name="Discussion").click()
    host.get_by_role("link", name="Reply").click()
    host.get_by_label("Your reply").fill("And to you")
    host.get_by_role("button", name="Reply").click()
    host.get_by_role("button", name="Pin").click()
    host.screenshot(path=tmp_path / "host.png", full_page=True)

    ada.reload()
    expect(said(ada, "comment")).to_have_count(2)
    expect(said(ada, "pinned")).to_be_visible()
    ada.screenshot(path=tmp_path / "thread.png", full_page=True)
    ada.get_by_role("link", name="Reply or edit").click()
    ada.get_by_text("Edit or delete your comment").click()
    ada.get_by_label("Its words").fill("Good luck, everyone")
    ada.get_by_role("button", name="Save").click()
    expect(said(ada, "unapproved")).to_be_visible()
    said(ada, "threads").get_by_role("link").click()
    expect(said(ada, "clarification")).to_contain_text("Any rain counts.")


def test_saving_a_forecast_keeps_a_comment_that_is_half_written(live_server, new_page):
    cup, ada = make_tournament(), new_page(viewport=PHONE)
    make_question(cup)
    sign_in(ada, make_entrant(cup, "Ada").user, live_server)
    ada.goto(f"{live_server.url}/t/cup/questions/1/")
    ada.get_by_label("Your comment").fill("Does drizzle count?")
    ada.get_by_role("textbox", name="Chance of yes").fill("80")
    ada.get_by_role("button", name="Save forecast").click()
    expect(ada.get_by_text("Saved: 80%")).to_be_visible()
    expect(ada.get_by_label("Your comment")).to_have_value("Does drizzle count?")
    ada.get_by_role("button", name="Send to the hosts").click()
    expect(said(ada, "comment")).to_be_visible()
    expect(ada.get_by_label("Your comment")).to_be_empty()
