from contextlib import contextmanager

from django.conf import settings
from playwright.sync_api import sync_playwright

from .servers import program

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PATIENCE_MS = 60_000  # only a guard against a hang


@contextmanager
def chromium():
    """Yields a function that opens a page with cookies of its own. Script errors and CSP breaches fail.

    Leave pages open: `page.close()` can wait for ever just after a navigation (Chromium's bug 536385539).
    """
    problems = []

    def new_page(**options):
        page = browser.new_context(**options).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)
        yield new_page
        browser.close()
    assert not problems


def said(page, code):
    """What a page states under this `data-says` code."""
    return page.locator(f"[data-says={code}]")


def sign_in(page, user, live_server):
    from .factories import client_for  # here, because `make pictures` runs without Django

    name = settings.SESSION_COOKIE_NAME
    page.context.add_cookies(
        [{"name": name, "value": client_for(user).cookies[name].value, "url": live_server.url}]
    )


def unfold(page):
    page.get_by_text("More settings").click()
