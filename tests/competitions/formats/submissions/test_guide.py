"""Does what docs/guides/kaggle.md says, in a browser.

In a numbered step, Python is run, `code` goes into the **field** that follows it, and any other **name** is
chosen.
"""

import os
import re
import subprocess
from pathlib import Path
from textwrap import dedent

import numpy as np
import pandas as pd
import pytest

from competitions.models import Run, Submission, Tournament
from competitions.people.tokens import create_token
from tests.browser import sign_in
from tests.factories import make_user, work

from .worlds import pass_deadline

pytestmark = [pytest.mark.either_database, pytest.mark.django_db(transaction=True)]

GUIDE = (Path(__file__).parents[4] / "docs/guides/kaggle.md").read_text("utf-8")
WORDS = re.compile(
    r"```python\n(?P<code>.*?) *```|(?:`(?P<typed>[^`]+)` as the\s+)?\*\*(?P<name>.+?)\*\*", re.DOTALL
)
PHONE = {"width": 375, "height": 720}


def follow(page, heading, *numbers):
    """Take a section's steps: those with these numbers, or else all."""
    section = GUIDE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    for number, step in re.findall(r"^(\d+)\. (.*(?:\n(?:   .*)?$)*)", section, re.MULTILINE):
        for word in WORDS.finditer(step) if int(number) in numbers or not numbers else ():
            if word["code"]:
                exec(dedent(word["code"]), {})
            elif word["typed"]:
                fill(page.get_by_label(word["name"], exact=True), word["typed"])
            else:
                choose(page, word["name"])


def fill(field, text):
    if field.get_attribute("type") == "file":
        field.set_input_files(text)
    elif field.locator("option").count():
        field.select_option(label=text)
    else:
        field.fill(text)


def choose(page, name):
    main, named = page.get_by_role("main"), re.compile(rf"^\s*{name}\b")
    in_place = main.get_by_role("checkbox", name=named).or_(main.locator("summary", has_text=named))
    buttons, links = main.get_by_role("button", name=named), main.get_by_role("link", name=named)
    if in_place.count():
        in_place.click()
    elif name.startswith("Download"):
        with page.expect_download() as download:
            links.click()
        download.value.save_as("gradebook.csv")
    else:
        with page.expect_navigation():
            (buttons if buttons.count() else links).first.click()
        assert not page.locator(".notice.error, .errorlist").all_text_contents()
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        if Run.objects.filter(state="pending").exists():
            address = page.url
            page.goto("about:blank")  # so that it does not poll, or reload itself, meanwhile
            work()
            page.goto(address)


def test_the_guide_takes_a_lecturer_from_a_labelled_csv_to_grades(
    live_server, new_page, set_clock, tmp_path, monkeypatch
):
    from sklearn.metrics import roc_auc_score

    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    hours, attendance, luck = random.normal(size=(3, 1_000))
    passed = (hours + 3 * attendance + luck > 0).astype(int)
    table = {"id": range(1_000), "hours": (10 + hours).round(1), "attendance": attendance, "passed": passed}
    pd.DataFrame(table).to_csv("students.csv", index=False)

    lecturer, student = new_page(viewport=PHONE), new_page(viewport=PHONE)
    sign_in(lecturer, host := make_user(may_host=True), live_server)
    lecturer.goto(live_server.url)
    follow(lecturer, "Set it up")
    link, cup = lecturer.locator(".copyable input").first.input_value(), Tournament.objects.get()
    assert (cup.test_set.finals, cup.data_files.count()) == (2, 2)

    def as_student(user, *steps):
        sign_in(student, user, live_server)
        student.goto(link)
        follow(student, "For an entrant", *steps)

    ada, ben, cy = (make_user(name) for name in ("Ada", "Ben", "Cy"))
    as_student(ada)
    assert student.locator(".board .name").all_text_contents() == ["Ada", "Hours alone"]
    as_student(ben, 1), as_student(cy, 1)
    pass_deadline(cup, set_clock, opening=False)
    variables = {"PATH": os.environ["PATH"], "SLUG": cup.slug, "SITE": live_server.url}
    script = re.search(r"```sh\n(.*?)```", GUIDE, re.DOTALL)[1]
    subprocess.run(
        ["sh", "-ec", script], env=variables | {"TOKEN": create_token(ben, "guide")}, check=True, timeout=60
    )
    made = Submission.with_late.order_by("pk").values_list("description", "late")
    assert list(made) == [("Logistic regression", False), ("From a script", True)]

    sign_in(lecturer, host, live_server)  # weeks have passed
    follow(lecturer, "After the deadline")
    assert pd.read_csv("grades.csv").values.tolist() == [[ada.email, 100], [ben.email, 30], [cy.email, 0]]
    private = (
        pd.read_csv("solution.csv").query("Usage == 'Private'").merge(pd.read_csv("submission.csv"), on="id")
    )
    expected, book = roc_auc_score(private["passed_x"], private["passed_y"]), pd.read_csv("gradebook.csv")
    assert [book["private_score"][0], book["late_private_score"][1]] == pytest.approx([expected] * 2)
    cup.refresh_from_db()
    assert cup.published_at and cup.test_set.secret_targets
