"""No test here may use the database: pytest-django would fail it."""

import io
import json
import os
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command

from tests.shared import shared

QUESTIONS = "question,outcome\na,1\nb,0\nc,\n"
FORECASTS = "name,a,b,c\nBo,0.5,0.5,\n=Zoë,1,0,\n[red]Cy\x1b[2J,0.5,0.5,\ndi@example.com,1,,\nEd,,,1\n"


class Terminal(io.StringIO):
    def isatty(self):
        return True


def run(*arguments, stdout=None):
    stdout, stderr = stdout or io.StringIO(), io.StringIO()
    call_command("score", *map(str, arguments), stdout=stdout, stderr=stderr)
    return stdout.getvalue(), stderr.getvalue()


@pytest.fixture
def paths(tmp_path):
    def write(forecasts=FORECASTS, questions=QUESTIONS):
        (tmp_path / "f.csv").write_text(forecasts, encoding="utf-8")
        (tmp_path / "q.csv").write_text(questions, encoding="utf-8")
        return tmp_path / "f.csv", tmp_path / "q.csv"

    return write


def test_json_lists_the_best_first_and_guests_last(paths):
    out, notes = run(*paths(), "--mechanism=standard", "--min-coverage=60%", "--k=0.1", "--format=json")
    assert json.loads(out) == {
        "mechanism": "standard",
        "entries": [
            {"forecaster": "=Zoë", "rank": 1, "score": 0, "answered": 2},
            {"forecaster": "Bo", "rank": 2, "score": 0.25, "answered": 2},
            {"forecaster": "[red]Cy\x1b[2J", "rank": 2, "score": 0.25, "answered": 2},
            {"forecaster": "di@example.com", "rank": None, "score": 0.125, "answered": 1},
        ],
    }
    for note in (
        "--k has no effect",
        "Not scored: 1 question",
        "Not listed: 1 entrant",
        "Not ranked: 1 guest",
    ):
        assert note in notes


def test_csv_has_no_formula_and_no_nan(paths):
    lines = run(*paths(), "--mechanism=elf", "--min-coverage=1", "--format=csv")[0].splitlines()
    assert lines[0] == "forecaster,rank,score,answered"
    assert lines[1].startswith("'=Zoë,1,0.83")
    assert lines[-1] == "di@example.com,,,1"


def test_the_table_shows_names_as_text(paths):
    out, _ = run(*paths())
    assert "Blend, 2 questions: lower is better" in out
    assert "[red]Cy\\x1b[2J" in out
    assert "\x1b" not in out


def test_a_terminal_gets_the_top_of_a_long_table_and_a_pipe_gets_all(paths):
    files = paths("name,a,b\n" + "".join(f"p{n},0.{n:02},0\n" for n in range(60)))
    out, notes = run(*files, "--mechanism=standard", stdout=Terminal())
    assert ("p59" in out, "p9 " in out) == (True, False)
    assert "the first 50 of 60" in notes
    assert "p9 " in run(*files, "--mechanism=standard")[0]


@pytest.mark.parametrize(("output_format", "name"), [("table", b"Zo\\xeb"), ("csv", "Zoë".encode())])
def test_an_ascii_terminal_is_no_obstacle(paths, monkeypatch, output_format, name):
    stdout = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    monkeypatch.setattr(sys, "stdout", stdout)
    call_command("score", *map(str, paths()), format=output_format)
    assert name in stdout.buffer.getvalue()


def test_help_prints_in_an_encoding_that_lacks_its_letters():
    command = [sys.executable, "-c", "from config.cli import main; main()", "score", "--help"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"--mechanism" in done.stdout


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        (
            {"forecasts": "name,a,b\nAnn,1,0\n"},
            ["--mechanism=womac"],
            "at least 3 .* Try --mechanism standard",
        ),
        ({"forecasts": "name,a,b\nAnn,70,0.2\n"}, [], "(?s)f.csv, line 2, column “a”.*--scale percent"),
        ({"questions": "question\na\n"}, [], "no question has an outcome"),
        ({"forecasts": "name,c\nAnn,1\n"}, [], "no forecast on a resolved question"),
        ({}, ["--min-panel=0"], "--min-panel must be a whole number"),
        ({}, ["--only=private"], "no private question has an outcome"),
        ({}, ["--encoding=base64"], "not an encoding"),
        ({}, ["--column=worker"], "NAME=HEADING"),
        ({}, ["--eta=nan"], "--eta must be"),
        ({}, ["--device=abacus"], "device must be"),
        ({}, ["--timezone=Europe"], "not a time zone"),
    ],
)
def test_bad_input_is_a_clear_error(paths, files, arguments, message):
    with pytest.raises(CommandError, match=message):
        run(*paths(**files), *arguments)


def test_a_missing_file_is_a_clear_error(paths, tmp_path):
    with pytest.raises(CommandError, match="cannot be opened"):
        run(tmp_path / "nowhere.csv", paths()[1])


def test_reading_flags_reach_the_reader(paths):
    files = paths(
        "name;made_at;a;n\nAnn;2/3/2025 0:30;0,5;1.000\n",
        "question,outcome,lower,upper,closes_at\na,0,,,2025-03-02T00:00Z\nn,1000,0,2000,\n",
    )
    flags = ["--scale=percent", "--date-order=dmy", "--decimal=comma", "--timezone=Europe/Berlin"]
    out, _ = run(*files, *flags, "--mechanism=standard", "--format=csv")
    assert out.splitlines()[1] == "Ann,1,0.0000125,2"


@pytest.mark.parametrize("case", ["gjp2011", "groceries", "mixed_kinds"])
def test_files_as_they_are_give_the_expected_scores(case):
    expected = json.loads(shared(f"cases/expected/{case}.json").read_text())
    for wanted in expected["runs"]:
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in wanted["options"].items()]
        files = shared(expected["forecasts"]), shared(expected["questions"])
        out, _ = run(*files, "--mechanism", wanted["mechanism"], *flags, "--format=json")
        scores = {entry["forecaster"]: entry["score"] for entry in json.loads(out)["entries"]}
        assert scores == pytest.approx(wanted["scores"], abs=2e-6)


def test_a_refusal_names_the_flag_that_settles_it(paths):
    files = paths("worker,a\nРоман,1\n")
    files[0].write_bytes(files[0].read_text(encoding="utf-8").encode("cp1251"))
    with pytest.raises(CommandError, match="--column NAME=HEADING"):
        run(*files)
    flags = ["--column", "forecaster=worker", "--mechanism=standard"]
    assert "--encoding NAME" in run(*files, *flags)[1]
    assert "Роман" in run(*files, *flags, "--encoding=Windows-1251")[0]


@pytest.mark.parametrize(
    ("folder", "winner"), [("cases/star_8", "f001"), ("cases/star_30", "f001"), ("data/semeval18_arct", None)]
)
def test_with_no_options_it_crowns_an_entrant_who_is_far_ahead(folder, winner):
    files = [shared(f"{folder}/{name}.csv") for name in ("forecasts", "questions")]
    found, standard = (
        json.loads(run(*files, "--format=json", *more)[0]) for more in ([], ["--mechanism=standard"])
    )
    assert found["mechanism"] == "blend"
    assert found["entries"][0]["forecaster"] == (winner or standard["entries"][0]["forecaster"])
