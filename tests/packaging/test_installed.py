import json

import openpyxl
import pytest

from tests.servers import spare_port

from .installing import Installation
from .visiting import Visitor, assets_of

PAGES = ("", "t/demo/", "t/demo/leaderboard/", "accounts/login/", "api/", "mechanisms/womac/")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_serves_and_scores_from_another_directory(source, checkout, wheel, tmp_path):
    with Installation(tmp_path, wheel if source == "wheel" else f"git+{checkout.as_uri()}") as installed:
        found = "import importlib.util as u; print(u.find_spec('config'), u.find_spec('scoring').origin)"
        assert installed.run("python", "-c", found).split() == [
            "None",
            str(installed.packages / "scoring/__init__.py"),
        ]

        check_scoring(installed)
        assert not list(installed.user_home.rglob("brierpatch"))
        check_serving(installed)

        [database] = tmp_path.rglob("*.sqlite3")
        assert database.is_relative_to(installed.user_home) and database.parent.name == "brierpatch"
        assert sorted(path.name for path in installed.cwd.iterdir()) == ["forecasts.xlsx", "questions.csv"]


def check_scoring(installed):
    (installed.cwd / "questions.csv").write_text("question,outcome\nrain,1\nsnow,0\n")
    workbook = openpyxl.Workbook()  # a workbook, because a script inside the package unpacks it
    for row in (["forecaster", "rain", "snow"], ["Ada", 0.6, 0.2], ["Ben", 0.9, 0.1]):
        workbook.active.append(row)
    workbook.save(installed.cwd / "forecasts.xlsx")
    options = ["--mechanism", "standard", "--format", "json"]
    ranked = json.loads(installed.run("brierpatch", "score", "forecasts.xlsx", "questions.csv", *options))
    scores = [(entry["forecaster"], entry["score"]) for entry in ranked["entries"]]
    assert scores == [("Ben", pytest.approx(0.01)), ("Ada", pytest.approx(0.1))]


def check_serving(installed):
    port = spare_port()
    server = installed.start("brierpatch", "serve", "--port", port)
    installed.wait_for(lambda: "is running at" in server.log.read_text())
    visitor = Visitor(f"http://127.0.0.1:{port}/")
    installed.wait_for(lambda: visitor.api("tournaments/")["count"] == 5, every=0.25)
    installed.wait_for(lambda: visitor.api("tournaments/demo/leaderboard/")["count"], every=0.25)

    pages = {path: visitor.page(path) for path in PAGES}
    assert "Badger" in pages["t/demo/leaderboard/"].text
    assert pages[""].select(
        "header a[href^='/accounts/login/']"
    )  # the site's templates come before the app's
    assets = {asset for page in pages.values() for asset in assets_of(page)}
    assert {"/static/competitions/brierpatch.css", "/static/site/accounts.css"} <= assets
    assert all(visitor.fetch(asset).content for asset in assets)
