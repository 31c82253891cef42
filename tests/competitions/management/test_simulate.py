import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

import scoring
from scoring.lab.running import generator
from scoring.lab.worlds import World


def run(*arguments, command="simulate"):
    stdout = StringIO()
    call_command(command, *map(str, arguments), stdout=stdout, stderr=StringIO())
    return stdout.getvalue()


def test_it_prints_and_draws_the_three_experiments(tmp_path):
    table = run("--entrants=8", "--questions=6", "--trials=3", "--plot", tmp_path / "plot.svg")

    drawing = (tmp_path / "plot.svg").read_text(encoding="utf-8")
    for words in ("Who wins 3 simulated", "questions needed", "Copy the crowd", "Oracle", "8 entrants"):
        assert words in table
    assert "Simulated tournaments" in drawing and "a random entrant" in drawing


@pytest.mark.parametrize(
    ("only", "noted"), [("picks", ["--rank"]), ("questions", ["--rank", "--questions"]), ("strategies", [])]
)
def test_a_flag_that_goes_unused_gets_a_note(only, noted):
    stderr, ask = StringIO(), ("--entrants=5", "--questions=3", "--trials=2", "--rank=1", f"--only={only}")

    call_command("simulate", *ask, stdout=StringIO(), stderr=stderr)

    notes = [line for line in stderr.getvalue().splitlines() if "no effect" in line]
    assert notes == [f"{flag} has no effect with --only {only}." for flag in noted]


def test_json_follows_the_flags():
    ask = ("--only=strategies", "--entrants=5", "--herding=0", "--rank=1", "--trials=4", "--format=json")

    slow, fast = (json.loads(run(*ask, f"--eta={eta}")) for eta in (0.01, 0.2))

    assert slow.keys() == {"simulated", "strategies"}
    assert (slow["strategies"]["world"]["herding"], slow["strategies"]["trials"]) == (0, 4)
    honest_ftrl = [found["strategies"]["gains"][5]["chance"]["value"] for found in (slow, fast)]
    assert 0.2 < honest_ftrl[0] < honest_ftrl[1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("aldous", "--trials=5"), "Aldous"),
        (("outflanking", "--trials=50"), "Outflanking"),
        (("three-forecasters",), "Three forecasters"),
        (("growing-field",), "FTRL"),
    ],
)
def test_every_preset_prints_and_draws(arguments, words, tmp_path):
    table = run("--preset", *arguments, "--plot", tmp_path / "plot.svg")

    assert words in table and words in (tmp_path / "plot.svg").read_text(encoding="utf-8")


def test_a_preset_as_json():
    found = json.loads(run("--preset=three-forecasters", "--format=json"))

    assert found["results"][0]["y"][0] == {"value": 0.5, "error": 0}


def test_score_reads_a_saved_tournament_exactly(tmp_path):
    files = run("--entrants=7", "--questions=9", "--seed=3", "--save", tmp_path / "new").splitlines()

    entries = json.loads(run(*files, "--format=json", command="score"))["entries"]

    expected = scoring.score_sheet(World(7, 9).draw(generator(3, 0)).sheet).scores
    assert {entry["forecaster"]: entry["score"] for entry in entries} == {
        f"simulated-{rank}": score for rank, score in enumerate(expected, 1)
    }


def test_saving_overwrites_nothing(tmp_path):
    (tmp_path / "questions.csv").write_text("mine")

    with pytest.raises(CommandError, match="already exists"):
        run("--save", tmp_path)
    with pytest.raises(CommandError, match="Cannot write"):
        run("--save", tmp_path / "questions.csv")

    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--entrants=0",), "entrants must be from 3"),
        (("--questions=10000000",), "questions must be from 2 to 5,000"),
        (("--trials=0",), "trials must be"),
        (("--herding=nan",), "Herding must be"),
        (("--rank=101",), "rank must be"),
        (("--seed=-1",), "seed must be"),
        (("--eta=1",), "eta must be"),
        (("--preset=aldous", "--entrants=5"), "does not take --entrants"),
        (("--preset=aldous", "--only=picks"), "not allowed with"),
    ],
)
def test_bad_input_gets_a_plain_error(arguments, message):
    with pytest.raises(CommandError, match=message):
        run(*arguments)
