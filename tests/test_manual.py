"""The manual as a whole. Tests beside each feature run its commands and code."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from competitions.core.glossary import WORDS

ROOT = Path(__file__).parents[1]
GUIDES = sorted((ROOT / "docs/guides").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").rglob("*.md")]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_link_leads_somewhere_and_every_picture_is_shown():
    broken, reached = [], set()
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
            reached.add(target := (page.parent / path).resolve() if path else page)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
    assert {*PAGES, *(ROOT / "docs").rglob("*.png")} - reached == set()


def test_the_guides_stay_short():
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in GUIDES) < 7000


def test_the_glossary_has_every_word_that_pages_explain():
    listed = re.findall(r"^\| (.+?) \|", prose(ROOT / "docs/glossary.md"), re.MULTILINE)
    assert {word for word, _, _ in WORDS} <= set(listed)


@pytest.mark.either_database
def test_the_spreadsheet_guide_ranks_its_own_files(tmp_path):
    guide = (ROOT / "docs/guides/spreadsheet.md").read_text(encoding="utf-8")
    for name, text in zip(
        ("forecasts", "questions"), re.findall(r"```csv\n(.*?)```", guide, re.DOTALL), strict=True
    ):
        (tmp_path / f"{name}.csv").write_text(text)
    _, script, *arguments = re.search(r"```sh\n(.*?)```", guide, re.DOTALL)[1].split()
    printed = subprocess.check_output([sys.executable, ROOT / script, *arguments], cwd=tmp_path, text=True)
    assert re.findall(r"\b(Ada|Ben|Cy)\b", printed) == ["Ada", "Ben", "Cy"]
