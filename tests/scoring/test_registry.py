import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest

import scoring
from scoring import registry

ROOT = Path(__file__).parents[2]
DEFAULTS = {
    "missed": "neutral",
    "min_coverage": 0,
    "k": 0.05,
    "min_panel": 10,
    "learner": "mean",
    "by_topic": False,
    "lotteries": "each",
    "eta": 0.025,
}


def test_the_built_in_mechanisms_and_their_defaults():
    assert list(registry.mechanisms())[:6] == ["standard", "womac", "blend", "elf", "ftrl", "peer_log"]
    assert all(mechanism.can_be_official for mechanism in registry.BUILT_IN)
    assert registry.clean_options({"k": " ", "eta": None}).items() >= DEFAULTS.items()


def test_typed_text_becomes_json_that_survives_a_round_trip():
    typed = {"k": " 7% ", "min_panel": "3.0", "learner": "Logit", "by_topic": "on", "min_coverage": 2 / 3}
    cleaned = registry.clean_options(typed)
    assert [cleaned[name] for name in typed] == [0.07, 3, "logit", True, 0.666666666666]
    assert registry.clean_options(json.loads(json.dumps(cleaned))) == cleaned


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("k", [0, -0.1, 5, "101%", "nan", "inf", "1e999999999", "1e-999999999", "five", True, [0.1], "5%%"]),
        ("min_panel", [0, 2.5, "1e99999999", "1e-99999999", "ten", True]),
        ("eta", [0, 0.25, "1e-999", "0.24999999999999999999", "sNaN", {}]),
        ("min_coverage", [-0.5, 50, float("nan")]),
        ("missed", ["crowd", 1]),
        ("by_topic", ["maybe", 2]),
        ("lotteries", ["two"]),
        ("kk", [0.1]),
    ],
)
def test_a_bad_option_is_named(name, values):
    for value in values:
        with pytest.raises(scoring.BadOption, match=name) as caught:
            scoring.score([[0.5]], [1], "standard", **{name: value})
        assert caught.value.option == name


def test_errors_are_short_and_survive_another_process():
    with pytest.raises(scoring.BadOption, match="Choose from standard, womac") as caught:
        registry.get("\x1b" + "x" * 10_000)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.option, str(copy)) == ("mechanism", str(caught.value))
    assert len(str(copy)) < 200 and "\x1b" not in str(copy)


@pytest.mark.parametrize(
    ("learner", "serves"),
    [
        ("mean", "binary choice numeric"),
        ("logit", "binary"),
        ("linear", "binary numeric"),
        ("logistic", "binary"),
    ],
)
def test_a_learner_says_which_kinds_it_cannot_serve(learner, serves):
    registry.check_kinds("womac", {"learner": learner}, serves.split())
    for kind in {"binary", "choice", "numeric"} - set(serves.split()):
        registry.check_kinds("standard", {"learner": learner}, [kind])
        with pytest.raises(scoring.BadOption, match=kind) as caught:
            registry.check_kinds("womac", {"learner": learner}, ["binary", kind])
        assert caught.value.option == "learner"


def test_describing_and_explaining_never_import_torch():
    stored = [
        result.workings.to_bytes()
        for result in scoring.score_all(
            scoring.sheet.sheet_from_matrix([[0.1, 0.5, 0.9]] * 2, [0, 0]), {"learner": "logit"}
        ).values()
        if result.workings
    ]
    script = f"""
import sys
import scoring, scoring.registry, scoring.sheet, scoring.workings
scoring.registry.check_kinds("womac", scoring.registry.clean_options({{}}), ["binary"])
for mechanism in scoring.registry.mechanisms().values():
    mechanism.format_score(0.5)
for data in {stored!r}:
    assert scoring.workings.Workings.from_bytes(data).explain(0, [(100_000,)] * 2)
assert "torch" not in sys.modules and "django" not in sys.modules
"""
    subprocess.run([sys.executable, "-"], input=script, text=True, cwd=ROOT, check=True, timeout=120)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs source as a package whose entry point names its MECHANISM."""

    def install(source):
        (tmp_path / "plugin.py").write_text(source, encoding="utf-8")
        (info := tmp_path / "plugin-1.dist-info").mkdir()
        (info / "METADATA").write_text("Name: plugin\nVersion: 1\n")
        (info / "entry_points.txt").write_text("[brierpatch.mechanisms]\nplugin = plugin:MECHANISM\n")
        monkeypatch.syspath_prepend(tmp_path)
        registry._load.cache_clear()

    yield install
    sys.modules.pop("plugin", None)
    registry._load.cache_clear()


def documented_mechanism():
    page = (ROOT / "docs" / "mechanisms.md").read_text(encoding="utf-8")
    return re.search(r"## Adding a mechanism.*?```python\n(.*?)```", page, re.DOTALL)[1]


def documented_lottery():
    page = (ROOT / "docs" / "mechanisms.md").read_text(encoding="utf-8")
    return re.search(r"### Adding a lottery.*?```python\n(.*?)```", page, re.DOTALL)[1]


def test_the_documented_mechanism_installs_through_its_entry_point(install):
    install(documented_mechanism())
    assert "capped" in list(registry.mechanisms())[5:]
    assert registry.clean_options({})["cap"] == 0.5
    result = scoring.score([[0, 0.4], [1, 0.4]], [1, 1], "capped", cap="40%")
    assert result.scores.tolist() == [0.2, 0.36]
    assert (result.ranks.tolist(), result.options["cap"], result.workings) == ([1, 2], 0.4, None)


@pytest.mark.parametrize(("own", "taken"), [('"capped"', '"womac"'), ('"cap"', '"k"')])
def test_a_package_cannot_replace_a_mechanism_or_an_option(install, own, taken):
    install(documented_mechanism().replace(own, taken))
    with pytest.raises(RuntimeError, match=taken.strip('"')):
        registry.mechanisms()
