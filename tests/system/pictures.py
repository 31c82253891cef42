"""Remakes docs/pictures/ from a new site: `make pictures`."""

from io import BytesIO
from tempfile import TemporaryDirectory

from PIL import Image

from tests.browser import chromium

from .site import ROOT, Site
from .tutorial import DESKTOP, walk

SIMULATED = {
    "front": "/",
    "question": "/t/demo/questions/14/",
    "board": "/t/demo-cup/leaderboard/",
    "why": "/t/demo-cup/leaderboard/12/",
    "crowd": "/t/demo/crowd/",
    "test-set": "/t/demo-berries/",
}
HOSTED = {"share": "/t/demo/host/share/", "import": "/import/", "bots": "/account/bots/"}


def save(page, path):
    page.evaluate("document.activeElement.blur(); scrollTo(0, 0)")
    picture = Image.open(BytesIO(page.screenshot())).convert("RGB")
    picture.quantize().save(path, optimize=True)
    print(path.relative_to(ROOT))


def main():
    with TemporaryDirectory() as home, Site(home) as site, chromium() as new_page:
        host = walk(site, new_page, on_picture=save, reduced_motion="reduce")
        visitor = new_page(viewport=DESKTOP)
        for page, paths in ((visitor, SIMULATED), (host, HOSTED)):
            for name, path in paths.items():
                assert page.goto(site.url + path).ok
                save(page, ROOT / f"docs/pictures/{name}.png")


if __name__ == "__main__":
    main()
