"""Remakes docs/pictures/ from a new site: `make pictures`."""

from io import BytesIO
from tempfile import TemporaryDirectory

from PIL import Image

from tests.browser import chromium, said

from .site import ROOT, Site
from .tutorial import DESKTOP, PHONE, walk

SIMULATED = {
    "front": "/",
    "question": "/t/demo/questions/14/",
    "board": "/t/demo-cup/leaderboard/",
    "why": "/t/demo-cup/leaderboard/12/",
    "crowd": "/t/demo/crowd/",
    "test-set": "/t/demo-berries/",
    "series": "/series/demo-cups/",
}
HOSTED = {"share": "/t/demo/host/share/", "import": "/import/", "bots": "/account/bots/"}
PROJECTOR = {"width": 1280, "height": 720}
ANSWERS = [60, 30, 70, 50, 80, 60, 70, 40, 90, 70, 50, 60, 20, 70, 60, 80, 40, 75]  # of a simulated room


def save(page, path):
    page.evaluate("document.activeElement.blur(); scrollTo(0, 0)")
    picture = Image.open(BytesIO(page.screenshot())).convert("RGB")
    picture.quantize().save(path, optimize=True)
    print(path.relative_to(ROOT))


def play_live(site, screen, phone):
    """Take the demo's live round to its first outcome. The phone stays with the last to answer."""

    def choose(name, step):
        screen.goto(f"{site.url}/t/demo-live/present/")
        screen.get_by_role("button", name=name, exact=True).click()
        screen.wait_for_selector(f"[data-step={step}]")

    screen.set_viewport_size(PROJECTOR)
    choose("Start", "open")
    for number, answer in enumerate(ANSWERS, 1):
        phone.context.clear_cookies()
        phone.goto(f"{site.url}/t/demo-live/live/")
        phone.get_by_label("Your nickname").fill(f"Simulated phone {number}")
        phone.keyboard.press("Enter")
        phone.locator(".answer input[name]").fill(str(answer))
        phone.keyboard.press("Enter")
        phone.wait_for_selector("[data-state=saved]")
    choose("Close the question", "closed")
    choose("Yes", "outcome")
    said(phone, "place").wait_for()


def main():
    with TemporaryDirectory() as home, Site(home) as site, chromium() as new_page:
        host = walk(site, new_page, on_picture=save, reduced_motion="reduce")
        visitor = new_page(viewport=DESKTOP)
        for page, paths in ((visitor, SIMULATED), (host, HOSTED)):
            for name, path in paths.items():
                assert page.goto(site.url + path).ok
                save(page, ROOT / f"docs/pictures/{name}.png")
        phone = new_page(viewport=PHONE, reduced_motion="reduce")
        play_live(site, host, phone)
        save(host, ROOT / "docs/pictures/present.png")
        save(phone, ROOT / "docs/pictures/phone.png")


if __name__ == "__main__":
    main()
