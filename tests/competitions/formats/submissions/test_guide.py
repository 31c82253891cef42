import os
import re
import subprocess
from pathlib import Path
from textwrap import dedent

import pytest

from competitions.models import Submission
from competitions.people.tokens import create_token
from tests.factories import make_entrant

from .worlds import make_test_set

GUIDE = Path(__file__).parents[4] / "docs/guides/kaggle.md"


def blocks(language):
    return map(dedent, re.findall(rf"```{language}\n(.*?) *```", GUIDE.read_text("utf-8"), re.DOTALL))


@pytest.mark.either_database
def test_the_guide_goes_from_a_csv_to_a_scored_submission(live_server, tmp_path, monkeypatch):
    pd = pytest.importorskip("pandas")
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"id": range(200), "hours": 3, "passed": [0, 1] * 100}).to_csv("students.csv", index=False)
    for code in blocks("python"):
        exec(code, {})
    entrant = make_entrant(make_test_set(solution=Path("solution.csv").read_text()))
    variables = {
        "PATH": os.environ["PATH"],
        "SLUG": "cup",
        "SITE": live_server.url,
        "TOKEN": create_token(entrant.user, "guide"),
    }
    subprocess.run(["sh", "-ec", *blocks("sh")], env=variables, check=True, timeout=60)

    public = pd.read_csv("solution.csv").query("Usage == 'Public'")["passed"]
    expected = ((public - pd.read_csv("submission.csv")["passed"][0]) ** 2).mean()
    assert Submission.objects.get().public_score == pytest.approx(expected, abs=1e-6)
