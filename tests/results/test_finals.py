"""A test set's bundle, under every metric and with several finals."""

import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from scoring import limits
from scoring.grid import MISSED
from scoring.results import (
    Bundle,
    Exclusion,
    Finals,
    Inputs,
    Invalid,
    Receipt,
    Rules,
    Seal,
    Terms,
    publish,
    read_entrant,
    read_terms,
    seal,
    verify,
)

from ..scoring.solutions import CASES, World, solution_of
from . import by_the_book
from .examples import ROUND, SALT, SIGNATURE, members, with_terms, with_values, zipped

ENTRANTS = np.arange(1, 8)
BEST_IS_SECOND, DISQUALIFIED, BOT, ABSENT = 2, 4, 5, 6


def terms_of(solution, mechanism="standard", finals=3, **rules):
    return Terms(
        slug="simulated-test-set",
        title="Simulated test set",
        rules=Rules(mechanism=mechanism, options={}, scope="private", finals=finals, **rules),
        questions=(),
        exclusions=(Exclusion(DISQUALIFIED, "disqualified"),),
        barred=(BOT,),
        solution=solution,
    )


def example(metric="rmse", kind="numeric", finals=3, columns=1, **rules):
    world = World(metric, kind, columns=columns)
    noises = {1: [1], BEST_IS_SECOND: [2, 0.1, 2], 3: [2, 2], DISQUALIFIED: [0], BOT: [0], 7: [1.5]}
    made = {entrant: [*map(world.submission, each[:finals])] for entrant, each in noises.items()}
    return Inputs.of_finals(terms_of(world.solution, finals=finals, **rules), ENTRANTS, Finals(made))


def bundled(inputs, value=None):
    return publish(Seal.from_bytes(seal(inputs, SALT).to_bytes()), value).to_bytes()


def mismatch(data, receipt=None):
    try:
        return verify(Bundle.from_bytes(data), receipt).mismatch
    except Invalid as error:
        return str(error)


def receipt_of(inputs, entrant, finals):
    made = seal(inputs, SALT).public_part().receipt(entrant, ()).with_finals(finals)
    return Receipt.from_bytes(made.to_bytes())


@pytest.mark.parametrize(("metric", "kind"), CASES)
def test_the_best_final_counts_and_the_bundle_verifies(metric, kind):
    inputs = example(metric, kind)
    data, solution = bundled(inputs), inputs.terms.solution
    bundle = Bundle.from_bytes(io.BytesIO(data))
    assert verify(bundle, receipt_of(inputs, 2, inputs.finals.of(2))).mismatch is None
    assert bundle.format == 5 and bundle.to_bytes() == data and read_terms(data).solution == solution
    assert by_the_book.digest(data) == bundle.seal.digest
    _, ranks, answered, totals = (dict(zip(ENTRANTS, row, strict=True)) for row in bundle.board)
    assert bundle.result.places[0].entrant == BEST_IS_SECOND
    assert totals[BEST_IS_SECOND] == solution.total(inputs.finals.keys[BEST_IS_SECOND][1], "private")
    assert [(ranks[each], answered[each]) for each in (DISQUALIFIED, BOT, ABSENT)] == [
        (0, 0),
        (0, 60),
        (0, 0),
    ]
    assert np.array_equal([*read_entrant(data, 3).finals.of(3)], inputs.finals.keys[3])


@pytest.mark.parametrize(("metric", "kind"), [("mae", "numeric"), ("f1", "choice"), ("brier", "binary")])
def test_awkward_ids_blank_targets_and_negative_zeros_come_back_as_they_were(metric, kind):
    ids = ('a,"b"', "two\nlines", "return\r", " spaced ", "nul\0", "Écru ", "007")
    solution = replace(solution_of(metric, kind, [-0.0, 1, np.nan, 1, 0, np.nan, 1]), ids=ids)
    data = bundled(
        Inputs.of_finals(terms_of(solution), ENTRANTS, Finals({1: [-np.zeros(7, solution.dtype)]}))
    )
    assert read_terms(data).solution == solution and mismatch(data) is None
    assert by_the_book.digest(data) == Bundle.from_bytes(data).seal.digest


def test_several_target_columns_verify_even_if_the_zip_is_packed_again():
    data = bundled(example("auc", "binary", columns=3))
    assert mismatch(data) is None and mismatch(zipped(members(data))) is None


@pytest.mark.parametrize("mechanism", ["standard", "blend", "elf"])
@pytest.mark.parametrize("kind", ["binary", "choice", "numeric"])
def test_one_final_under_brier_keeps_the_digest_and_board_of_format_4(mechanism, kind):
    inputs = example(
        "brier", kind, finals=1, mechanism=mechanism, source=ROUND if mechanism == "elf" else None
    )
    absent, value = [np.full(inputs.terms.rows, MISSED, np.int32)], SIGNATURE if mechanism == "elf" else None
    table = np.column_stack([inputs.finals.keys.get(each, absent)[0] for each in ENTRANTS])
    sealed_before = seal(Inputs(inputs.terms, ENTRANTS, table), SALT)
    old, new = publish(sealed_before, value, format=4), Bundle.from_bytes(bundled(inputs, value))
    assert (old.seal.digest, old.result, old.board.tolist()) == (
        new.seal.digest,
        new.result,
        new.board.tolist(),
    )
    assert mismatch(publish(sealed_before, value).to_bytes()) is None  # published after an upgrade
    correction = Bundle.from_bytes(publish(new.seal, corrects=old, reason="Again").to_bytes())
    assert verify(correction, receipt_of(inputs, 1, inputs.finals.of(1)), earlier=[old]).mismatch is None


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize(
    ("name", "edit", "said"),
    [
        (
            "finals.bin",
            lambda old: flipped(old, 90 * 8),
            "Changed since sealing: the submission of entrant 2.",
        ),
        ("finals.bin", lambda old: old[:-8] + np.float64("nan").tobytes(), "entrant 7 is impossible"),
        ("finals.bin", lambda old: old[:-1], "finals.bin is too short"),
        ("finals.bin", lambda old: old + b"0", "finals.bin is too large"),
        ("solution.csv", lambda old: old.replace(b"Public,", b"Public,1", 1), "sealing: the targets"),
        ("solution.csv", lambda old: old.replace(b"Public", b"Private", 1), "sealing: the usage"),
        ("solution.csv", lambda old: old.replace(b"Private,", b"Private,x", 1), "Line 3 of solution.csv"),
        ("solution.csv", lambda old: old.replace(b"Private,", b"Private,1,", 1), "Line 3 of solution.csv"),
        ("solution.csv", lambda old: old + b"more,Public,1\r\n", "does not have the rows"),
        ("solution.csv", lambda old: old.replace(b"usage", b"use"), "The header of solution.csv"),
        ("forecasts.csv", lambda old: old.replace(b"\n1,1,", b"\n1,-1,"), "impossible count"),
        (
            "forecasts.csv",
            lambda old: old.replace(b"\n1,1,", b"\n1,2,").replace(b"\n2,3,", b"\n2,2,"),
            "entrant 1",
        ),
    ],
)
def test_an_edit_to_a_file_is_named(name, edit, said):
    files = members(bundled(example()))
    assert said in mismatch(zipped(files | {name: edit(files[name])}))


@pytest.mark.parametrize(
    ("path", "value", "said"),
    [
        ("seal/solution/metric", "mae", "Changed since sealing: the metric."),
        ("seal/solution/metric", "wape", "'wape'. Install the package"),
        ("seal/solution/kind", "binary", "RMSE needs targets that are numbers"),
        ("seal/solution/upper", "2", "Only a solution under brier has a range"),
        ("seal/solution/columns", 10**9, "too many"),
        ("seal/terms/rules/finals", 4, "Changed since sealing: the finals allowed."),
        ("seal/terms/rules/finals", 2, "more finals than the 2"),
        ("format", 4, "Format 4 has no file of finals"),
    ],
)
def test_an_edit_to_the_manifest_is_named(path, value, said):
    assert said in mismatch(with_values(bundled(example()), {path: value}))


def test_a_score_is_checked_to_its_last_bit():
    bundle = Bundle.from_bytes(bundled(example("log_loss", "choice")))
    bundle.board[3, 0] += 1
    assert "entrant 1's total" in verify(bundle).mismatch


def test_a_receipt_holds_every_final_in_any_order():
    inputs = example()
    data, own = bundled(inputs), inputs.finals.keys[2]
    findings = verify(Bundle.from_bytes(data), receipt_of(inputs, 2, own[::-1])).findings
    assert findings[-1] == "Entrant 2's 3 final submissions match the receipt."
    for claimed in (own[:2], own[:1], [], [*own[:2], own[2] + 1e-15]):
        assert (
            mismatch(data, receipt_of(inputs, 2, claimed))
            == "Entrant 2's finals are not those on the receipt."
        )
    assert mismatch(data, receipt_of(inputs, ABSENT, [])) is None


def test_a_correction_may_change_targets_but_not_the_metric_or_the_count_of_finals():
    inputs = example()
    first, solution = publish(seal(inputs, SALT)), inputs.terms.solution

    def corrected(**changes):
        return publish(seal(with_terms(inputs, **changes), SALT), corrects=first, reason="A slip")

    verdict = verify(corrected(solution=replace(solution, targets=solution.targets + 1)), earlier=[first])
    assert verdict.ok and "From version 1 to 2, the host changed the targets." in verdict.findings
    for change in (
        {"solution": replace(solution, metric_name="mae")},
        {"rules": replace(inputs.terms.rules, finals=4)},
    ):
        with pytest.raises(Invalid, match="cannot change the metric"):
            corrected(**change)


@pytest.mark.parametrize(("metric", "finals"), [("auc", 1), ("brier", 2)])
def test_only_standard_takes_a_metric_or_several_finals(metric, finals):
    with pytest.raises(Invalid, match="needs the metric brier, and one final"):
        seal(example(metric, "binary", finals, mechanism="womac"), SALT)


def test_the_limit_counts_finals_and_classes(monkeypatch):
    cells = 9 * 90 * 4
    monkeypatch.setattr(limits, "CELLS", cells)
    example("log_loss", "choice")
    monkeypatch.setattr(limits, "CELLS", cells - 1)
    example("accuracy", "choice")
    with pytest.raises(Invalid, match="numbers in its finals"):
        example("log_loss", "choice")


def test_predictions_that_look_like_a_zips_directory_do_not_spoil_the_bundle():
    solution = World("rmse", "numeric", rows=300).solution
    cells = np.frombuffer(b"PK\x01\x02" * 300 + b"PK\x05\x06" * 300, solution.dtype)
    assert mismatch(bundled(Inputs.of_finals(terms_of(solution), ENTRANTS, Finals({1: [cells]})))) is None


def test_a_solutions_rows_stay_out_of_the_manifest():
    with zipfile.ZipFile(io.BytesIO(bundled(example("kappa", "choice")))) as archive:
        assert "solution" not in json.loads(archive.read("manifest.json"))["seal"]["terms"]
        assert archive.getinfo("finals.bin").file_size == 9 * 90 * 2
