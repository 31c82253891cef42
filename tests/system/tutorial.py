"""Does what docs/tutorial.md says, by keyboard alone.

In a numbered step, `code` is typed into the **field** that follows it, and any other **name** is chosen. A
section with a table is done once for each row, with that row's values in place of the first's.
"""

import re

from tests.servers import wait_for

from .site import ROOT

TUTORIAL = ROOT / "docs/tutorial.md"
PHONE, DESKTOP = {"width": 375, "height": 720}, {"width": 960, "height": 750}
WORDS = re.compile(
    r"`(?P<typed>[^`]+)`|\*\*(?P<name>[^*]+)\*\*|!\[.*?\]\((?P<picture>.+?)\)"
    r"|(?P<move>Open that link|copy the link|Open the link in the private window|your first window)"
)
MOST_TABS = 80


def instructions():
    for section in TUTORIAL.read_text(encoding="utf-8").split("\n## "):
        steps = " ".join(re.findall(r"^(?:\d+\. |   )(.*)", section, re.MULTILINE))
        rows = [re.findall("`(.+?)`", row) for row in re.findall(r"^\| `.*", section, re.MULTILINE)] or [[]]
        for row in rows:
            values = dict(zip(rows[0], row, strict=True))
            for word in WORDS.finditer(steps):
                if word.lastgroup != "picture" or row is rows[0]:
                    yield word.lastgroup, values.get(word["typed"], word[word.lastgroup])


def walk(site, new_page, *, on_picture, **options):
    """Gives the host's page as the tutorial leaves it."""
    link = re.search(r"http\S+/first-host/\S+", site.serve().log.read_text())[0]
    host, private = new_page(viewport=DESKTOP, **options), new_page(viewport=PHONE, **options)
    page, typed = host, []
    for kind, text in instructions():
        if kind == "typed":
            typed.append(text)
        elif kind == "picture":
            on_picture(page, TUTORIAL.parent / text)
        elif text == "copy the link":
            link = page.locator(".copyable input").first.input_value()
        elif kind == "move":
            page = private if "private" in text else host
            if text.startswith("Open"):
                page.goto(link)
        elif typed:
            fields = page.get_by_role("textbox", name=re.compile(rf"^{text}\b"))
            for field, value in zip(fields.all(), typed, strict=True):
                tab_to(page, field)
                page.keyboard.type(value)
            typed = []
        else:
            choose(page, text)
    return host


def choose(page, name):
    option = page.get_by_role("radio", name=name, exact=True)
    if option.count():
        tab_to(page, page.locator(f"[name={option.get_attribute('name')}]"))
        page.keyboard.press("Space")
        wait_for(lambda: option.is_checked() or page.keyboard.press("ArrowDown"))
        return
    named = re.compile(rf"^{name}( q\d+)?$")  # a list's buttons also name their question to a screen reader
    control = (
        page.get_by_role("button", name=named)
        .or_(page.get_by_role("main").get_by_role("link", name=named))
        .first
    )
    working = page.get_by_role("link", name="Reload", exact=True)  # without JavaScript
    while control.or_(working).first.wait_for() or not control.count():
        page.reload()
    tab_to(page, control)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def tab_to(page, target):
    focused = target.and_(page.locator(":focus"))
    for _ in range(MOST_TABS):
        if focused.count():
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"The Tab key does not reach {target} on {page.url}")
