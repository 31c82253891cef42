import json
import tomllib

import pytest

from tests.system.conftest import database, site  # noqa: F401
from tests.system.site import ROOT

from . import dumps
from .make_fixture import call

RELEASES = sorted(dumps.RELEASES.iterdir())


def test_this_version_has_a_fixture():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert dumps.RELEASES / version in RELEASES, "Run: python -m tests.upgrades.make_fixture"


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_releases_database_keeps_its_boards_and_results(release, site):  # noqa: F811
    expected = json.loads((release / dumps.EXPECTED).read_text())
    dumps.load(release, site.home, site.environment.get("DATABASE_URL"))
    found = json.loads(call(site, "reading", "print_after_upgrade"))

    assert all(expected["boards"].values()) and all(expected["explanations"].values())
    assert found["results"] == expected["results"]
    for part in "test set", "prices", "bots and sharing":
        assert found[part] == expected.get(part, {})
    assert [result["verified"] for result in found["results"].values()] == [True, True]
    assert found["data files"] == ({"file.csv": "x,won"} if expected.get("test set") else {})
    assert found["unchangeable"] == [True, True]
    assert found["review"] == ("stale" if release.name == "0.1.0" else "current")
    for name, board in expected["boards"].items():  # a later release may have more mechanisms
        assert found["boards"][name] == board
        assert found["rescored"][name] == [pytest.approx(entry) for entry in board]
    for name, steps in expected["explanations"].items():
        for step, wanted in zip(found["explanations"][name], steps, strict=True):
            assert step[:-2] == wanted[:-2] and step[-2:] == pytest.approx(wanted[-2:])
    assert found["republished"]["verified"]
    assert found["republished"]["places"] == expected["results"]["2"]["places"]
