"""A new host follows docs/guides/live.md, and plays three questions with three phones."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser import PATIENCE_MS, said

from .site import ROOT
from .tutorial import PHONE, WORDS

PROJECTOR = {"width": 1920, "height": 1080}
MOST_CLICKS = 12
SETTLE_MS = 650  # a new step ignores the presenter for a moment
TAP_AS_THE_STEP_CHANGES = """() => new MutationObserver((_, observer) => {
    observer.disconnect();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
}).observe(document.querySelector("main").parentElement, { childList: true })"""

expect.set_options(timeout=PATIENCE_MS)


def clicks_of_the_guide(page):
    """Do its numbered steps. Each thing to click is yielded first, even a box that Tab would reach."""
    guide, typed = (ROOT / "docs/guides/live.md").read_text(encoding="utf-8"), None
    for word in WORDS.finditer(" ".join(re.findall(r"^(?:\d\. |   )(.*)", guide, re.MULTILINE))):
        if word["typed"]:
            typed = word["typed"]
        elif typed:
            box = page.get_by_role("textbox", name=re.compile(rf"^{word['name']}\b"))
            page.wait_for_load_state()
            if not box.evaluate("box => box.autofocus"):
                yield word["name"]
            box.fill(typed)
            typed = None
        else:
            yield word["name"]
            named = re.compile(rf"^{word['name']}( You show.*)?$")
            links = page.get_by_role("main").get_by_role("link", name=named)
            page.get_by_role("button", name=named).or_(links).first.click()


def add_question(console, title, kind, **fields):
    console.get_by_role("link", name="Add a question").first.click()
    console.check(f"[name=kind][value={kind}]")
    for name, text in {"title": title, **fields}.items():
        console.fill(f"[name={name}]", text)
    console.get_by_role("button", name="Save", exact=True).click()


def type_in(phone, *texts):
    for index, text in enumerate(texts):
        phone.locator(".answer input[name]").nth(index).fill(text)


def save(phone, *texts):
    type_in(phone, *texts)
    phone.get_by_role("button", name="Save").click()
    phone.wait_for_selector("[data-state=saved]")


def test_from_the_first_start_link_to_the_podium(site, new_page):
    screen = new_page(viewport=PROJECTOR, reduced_motion="reduce")
    ada, ben, cy = phones = [new_page(viewport=PHONE, reduced_motion="reduce") for _ in range(3)]
    rude = new_page(viewport=PHONE)
    axe, faults, checked = Axe(), {}, set()

    def reach(step, key=None):
        """Press the key, wait until every page shows that step, and check the first of each kind."""
        if key:
            screen.wait_for_timeout(SETTLE_MS)
            screen.keyboard.press(key)
        for page in screen, *phones:
            page.wait_for_selector(f"[data-step={step}]:not(:has([data-says=scoring]))")
        for name, page in ("screen", screen), ("phone", ada):
            kind = (
                name,
                step,
                page.locator(".options, .answer.choice").count(),
                page.locator("[data-clock]:visible").count(),
            )
            for scheme in () if kind in checked else ("dark", "light"):
                page.emulate_media(color_scheme=scheme)
                only = {"runOnly": ["color-contrast"]} if scheme == "dark" else {}
                for found in axe.run(page, options={"resultTypes": ["violations"]} | only).response[
                    "violations"
                ]:
                    faults[kind, found["id"]] = found["nodes"][0]["html"]
                assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), kind
            checked.add(kind)

    screen.goto(re.search(r"http\S+/first-host/\S+", site.serve().log.read_text())[0])
    clicks = []
    for name in clicks_of_the_guide(screen):
        clicks.append(name)
        if name == "Start":  # the room comes in, on the first of a phone's two screens
            for phone, nickname in zip([*phones, rude], ["Ada", "<b>Ben</b>", "Cy", "Rude"], strict=True):
                phone.goto(f"http://{said(screen, 'address').text_content()}")
                phone.get_by_label("Your nickname").fill(nickname)
                phone.keyboard.press("Enter")
            screen.get_by_text("Rude").click()
            screen.get_by_role("button", name="Remove").click()
            expect(screen.locator(".names summary")).to_have_text(["Ada", "<b>Ben</b>", "Cy"])
            reach("lobby")
    assert len(clicks) <= MOST_CLICKS, clicks
    reach("open")
    expect(said(screen, "question")).to_have_text("Will the die show more than 2?")
    type_in(rude, "50")
    rude.get_by_role("button", name="Save").click()
    expect(rude.get_by_text("You were removed")).to_be_visible()

    console = screen.context.new_page()
    console.goto(screen.url.replace("present", "host"))
    add_question(console, "Which colour is the ball?", "choice", options="Red\nGreen\nBlue")
    add_question(console, "How many beans are in the jar?", "distribution", lower="0", upper="500")

    ada.locator(".track").click(position={"x": ada.locator(".track").bounding_box()["width"] * 0.8, "y": 20})
    expect(said(ada, "state")).to_have_text("Not saved yet")
    save(ada, "90")
    assert ada.evaluate("history.length") == 3  # after the blank one: the nickname, and this
    ben.context.set_offline(True)
    type_in(ben, "60")
    ben.get_by_role("button", name="Save").click()
    expect(said(ben, "offline")).to_be_visible()
    expect(said(ben, "state")).to_contain_text("Not saved yet")
    ben.context.set_offline(False)
    ben.wait_for_selector("[data-state=saved]")
    type_in(cy, "25")
    cy.reload()
    expect(cy.locator(".answer input[name]")).to_have_value("25")
    save(cy)
    expect(said(screen, "answers")).to_contain_text("3 of 3")
    type_in(cy, "99")
    screen.keyboard.press("Space")
    reach("closed")
    expect(said(cy, "unsaved")).to_contain_text("99")
    assert not said(screen, "room").count()  # three answers could be told apart
    reach("outcome", "n")
    screen.wait_for_timeout(SETTLE_MS)
    screen.get_by_text("Change the outcome").click()
    screen.get_by_role("button", name="Yes").click()
    expect(said(cy, "it-was")).to_contain_text("Yes")
    expect(said(cy, "you-said")).to_contain_text("25%")
    expect(said(cy, "room-said")).to_contain_text("60%")
    expect(said(cy, "place")).to_contain_text("3rd of 3")
    expect(screen.locator(".figure")).to_have_text(["1", "1", "1"])
    reach("board", "PageDown")

    reach("open", "ArrowRight")
    type_in(ada, "30", "10", "")
    ada.get_by_role("button", name="Make it 100%").click()
    save(ada)
    save(ben, "0", "100", "0")
    screen.reload()
    cy.context.set_offline(True)  # and sleeps through the close
    phones.remove(cy)
    screen.evaluate(TAP_AS_THE_STEP_CHANGES)
    screen.keyboard.press("Enter")
    screen.wait_for_selector("[data-step=closed]")
    reach("outcome", "2")
    expect(said(ada, "you-said")).to_contain_text("Red 75%")
    cy.context.set_offline(False)
    phones.append(cy)
    reach("board", "Space")
    expect(said(cy, "you-said")).to_contain_text("Nothing")
    expect(screen.locator(".top li").first).to_contain_text(re.compile("<b>Ben</b>.*▲", re.DOTALL))
    expect(said(ada, "place")).to_contain_text("down 1")

    screen.get_by_label("Timer").fill("600")
    reach("open", "Enter")
    expect(said(ada, "clock")).to_contain_text(re.compile(r"5\d\d"))
    for phone, middle in zip(phones, (100, 300, 200), strict=True):
        save(phone, str(middle - 50), str(middle), str(middle + 50))
    reach("closed", "Space")
    screen.keyboard.type("310")
    reach("outcome", "Enter")
    expect(said(screen, "room-said")).to_contain_text("200")
    reach("board", "Space")
    reach("end", "Space")
    reach("podium", "Space")
    expect(screen.get_by_role("heading", level=2)).to_have_text("<b>Ben</b> wins")
    expect(said(ben, "place")).to_contain_text("1st of 3")
    assert faults == {}
