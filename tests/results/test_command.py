import io
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from scoring.results import Beacon, limits, publish, seal

from . import test_finals
from .examples import SALT, example, with_cell
from .test_chain import TEST_CHAIN, sign

# Simulated tournaments as format 1 published them. Never regenerate these: every release must verify them.
FIXTURES = Path(__file__).parent / "bundles"
ROOT = Path(__file__).parents[2]


def run(*arguments, encoding="utf-8"):
    output = io.TextIOWrapper(io.BytesIO(), encoding)
    call_command("verify", *map(str, arguments), stdout=output)
    output.seek(0)
    return output.read()


def saved(folder, data):
    (folder / "bundle.zip").write_bytes(data)
    return folder / "bundle.zip"


@pytest.mark.parametrize("name", ["womac", "elf", "elf-single", "ftrl"])
def test_bundles_of_the_first_release_still_verify(name):
    output = run(FIXTURES / f"{name}.zip", "--receipt", FIXTURES / f"{name}-receipt.json")
    assert "standing forecasts match the receipt" in output
    assert ("drand quicknet for round 1000" in output) == (name != "womac")
    assert output.endswith("Verified.\n")


def test_an_entrants_finals_are_listed_with_their_scores(tmp_path):
    inputs = test_finals.example("kappa", "choice")
    output = run(saved(tmp_path, test_finals.bundled(inputs)), "--entrant", 2)
    final = inputs.finals.keys[2][1]
    score = inputs.terms.solution.score(final, "private")
    assert f"  Final 2, which scores {score}:\n  'row 0': {final[0]:.0f}\n" in output
    assert "recomputed under standard, by the metric kappa." in output and output.endswith("Verified.\n")


def test_a_correction_is_plainly_verified_only_with_the_earlier_bundle():
    bundle, earlier = FIXTURES / "ftrl-corrected.zip", ("--earlier", FIXTURES / "ftrl.zip")
    old, new = (("--receipt", FIXTURES / f"{name}-receipt.json") for name in ("ftrl", "ftrl-corrected"))
    for receipt in old, new:
        output = run(bundle, *receipt, *earlier)
        assert "the host added the passing over of entrant 21." in output and output.endswith("\nVerified.\n")
    with pytest.raises(CommandError, match=r"Not verified.*with --earlier"):
        run(bundle, *old)
    assert "but not the earlier winners" in run(bundle, *new).splitlines()[-1]


def test_an_entrant_sees_their_own_forecasts(tmp_path):
    inputs = example()
    inputs.forecasts[:5, 1] = -1, 200_000, 300_000, 500_000, 200_000
    path = saved(tmp_path, publish(seal(inputs, SALT)).to_bytes())
    output = run(path, "--entrant", 2)
    assert "(outcome 'yes'): missed" in output
    assert "(outcome 'Écru'): Red: 20% · Écru: 30% · Blue: 50%" in output
    assert "(outcome '12.5'): 0.1\n" in output
    with pytest.raises(CommandError, match="entrant 4 is not in it"):
        run(path, "--entrant", 4)


def test_another_beacon_needs_its_key(tmp_path):
    path = saved(
        tmp_path, publish(seal(example("elf", source=Beacon(TEST_CHAIN, 7)), SALT), sign(7)).to_bytes()
    )
    with pytest.raises(CommandError, match="not drand quicknet"):
        run(path)
    assert "the chain whose key you gave" in run(path, "--beacon-key", TEST_CHAIN.public_key)


def test_a_title_stays_text_in_any_terminal(tmp_path):
    inputs = example()
    inputs = replace(inputs, terms=replace(inputs.terms, title="杯\x1b[2J\nVerified."))
    output = run(saved(tmp_path, publish(seal(inputs, SALT)).to_bytes()), encoding="ascii")
    assert r"'\u676f\x1b[2J\nVerified.'" in output


def test_files_that_cannot_be_read_are_refused(tmp_path):
    huge = saved(tmp_path, b"")
    os.truncate(huge, limits.BUNDLE_BYTES + 1)  # sparse
    for arguments, message in [
        ([tmp_path / "none.zip"], "no file"),
        ([tmp_path], "no file"),
        ([huge], "too large"),
        ([__file__], "not a readable zip"),
        ([FIXTURES / "elf.zip", "--earlier", __file__], "test_command.py: The bundle is not a readable"),
        ([FIXTURES / "elf.zip", "--receipt", __file__], "receipt is not valid JSON"),
    ]:
        with pytest.raises(CommandError, match=message):
            run(*arguments)


def test_a_mismatch_exits_1_with_no_traceback_and_no_database(tmp_path):
    path = saved(tmp_path, with_cell((FIXTURES / "womac.zip").read_bytes(), "forecasts.csv", 8, "q4", 1))
    environment = {**os.environ, "BRIERPATCH_HOME": str(tmp_path / "home")}
    environment.pop("DATABASE_URL", None)
    done = subprocess.run(
        [sys.executable, ROOT / "manage.py", "verify", path], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "entrant 8's forecast on question 4" in done.stderr and "Traceback" not in done.stderr
    assert "Verified" not in done.stdout
    assert not list(tmp_path.rglob("*.sqlite*"))
