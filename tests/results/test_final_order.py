"""A lottery's order is drawn once. A correction can pass someone over, and nothing more."""

import json
from dataclasses import replace

import numpy as np
import pytest
from django.core.management import CommandError

import scoring
from scoring.results import Bundle, Exclusion, Inputs, Invalid, Seal, decide, engines, publish, seal, verify

from . import by_the_book
from .examples import (
    BOT,
    DISQUALIFIED,
    QUESTIONS,
    ROUND,
    SALT,
    SIGNATURE,
    example,
    members,
    published,
    question,
    receipt_of,
    with_terms,
    with_values,
    zipped,
)
from .test_command import FIXTURES, run
from .test_corrections import MISREAD, corrected

RANDOMNESS = ROUND.randomness(SIGNATURE)


def places(bundle):
    return {place.entrant: place.place for place in bundle.result.places}


def annulling(*numbers):
    return tuple(replace(q, outcome=None, outcome_units=()) if q.number in numbers else q for q in QUESTIONS)


def test_no_annulment_moves_a_place_though_drawing_again_would():
    first, steered = published("elf"), []
    for numbers in [1], [2], [4], [6], [7], [1, 2, 4, 6, 7]:
        inputs = example("elf", questions=annulling(*numbers))
        second = corrected(first, inputs)
        assert second.result == first.result
        assert (second.board != first.board).any()  # the record does change
        assert verify(Bundle.from_bytes(second.to_bytes()), earlier=[first]).ok
        steered.append(decide(inputs, RANDOMNESS).result.places[:1] != first.result.places[:1])
    assert any(steered[:5])


@pytest.mark.parametrize("mechanism", ["elf", "ftrl"])
def test_those_added_later_follow_everyone_drawn(mechanism):
    first = published(mechanism, prizes=(1,) * 12)
    order = first.result.drawn
    inputs = with_terms(first.seal.inputs, exclusions=(Exclusion(order[1], "removed"),), barred=())
    second = corrected(first, inputs)
    best, next_best = sorted([DISQUALIFIED, BOT], key=lambda e: second.board[1, inputs.table.column(e)])
    assert list(places(second)) == [order[0], *order[2:], best, next_best]
    assert places(second) == by_the_book.places(second.to_bytes(), order)
    assert second.result.passed_over == (order[1],) and verify(second, earlier=[first]).ok


def test_the_order_goes_as_deep_as_a_correction_needs():
    terms = replace(example("ftrl", questions=(question(1, "yes"),)).terms, exclusions=(), barred=())
    inputs = Inputs(terms, np.arange(1, 61), np.arange(60, dtype=np.int32)[None] * 10_000)
    first = publish(seal(inputs, SALT), SIGNATURE)
    order = by_the_book.ftrl(RANDOMNESS, dict(enumerate(first.board[3].tolist(), 1)), "0.025")
    second = corrected(first, with_terms(inputs, passed_over=tuple(sorted(order[:30]))))
    assert len(first.result.drawn) == 23 and list(places(second)) == order[30:33]
    assert verify(second, earlier=[first]).ok


def test_a_correction_that_draws_again_does_not_verify():
    first, inputs = published("elf"), example("elf", questions=MISREAD)
    honest, redrawn = corrected(first, inputs), decide(inputs, RANDOMNESS).result
    assert redrawn.drawn != honest.result.drawn
    forged = replace(honest, publication=replace(honest.publication, result=redrawn))
    assert "differs" in verify(forged, earlier=[first]).mismatch
    assert "differs" in verify(forged).mismatch and verify(honest).ok
    unkept = replace(forged.publication, drawn_from=None)
    with pytest.raises(Invalid, match="whose order it keeps"):
        replace(forged, publication=unkept)
    assert (
        "older format"
        in verify(replace(forged, publication=unkept, format=1, drawn=None), earlier=[first]).mismatch
    )
    first, honest = replace(first, format=3), replace(honest, format=3, drawn=None)
    third = corrected(honest, inputs, drawn=first)
    moved = replace(
        third, publication=replace(third.publication, drawn_from=2, result=redrawn), format=3, drawn=None
    )
    assert "does not keep the order" in verify(moved, earlier=[first, honest]).mismatch
    with pytest.raises(Invalid, match="Give the bundle of version 1"):
        corrected(honest, inputs)


def swapped(data):
    """With its first two entrants in each other's place, in the order drawn and in the places."""
    one, other = Bundle.from_bytes(data).result.places[:2]
    drawn = Bundle.from_bytes(data).result.drawn
    changes = {"places/0/entrant": other.entrant, "places/1/entrant": one.entrant}
    changes |= {f"drawn/{drawn.index(a.entrant)}": b.entrant for a, b in [(one, other), (other, one)]}
    return with_values(data, {f"publication/result/{path}": value for path, value in changes.items()})


def test_a_corrected_lottery_verifies_alone_and_swapped_winners_never_do(tmp_path):
    path, inputs = tmp_path / "bundle.zip", example("elf", questions=MISREAD)
    new = corrected(published("elf"), inputs)
    old = (FIXTURES / "format-2" / "elf-corrected.zip").read_bytes()
    for data, why in (new.to_bytes(), "order drawn differs"), (old, "--earlier"):
        path.write_bytes(swapped(data))
        with pytest.raises(CommandError, match=f"Not verified.*{why}"):
            run(path)
    path.write_bytes(new.to_bytes())
    assert run(path).endswith("\nVerified.\n")
    path.write_bytes(corrected(new, inputs).to_bytes())
    assert "The order is the one drawn for version 1." in run(path)


def test_the_carried_version_cannot_be_dropped_edited_or_replaced():
    first = published("elf")
    files = members(corrected(first, example("elf", questions=MISREAD)).to_bytes())
    assert files["drawn.zip"] == first.to_bytes()
    for carried in swapped(first.to_bytes()), published("elf", questions=MISREAD).to_bytes():
        forged = Bundle.from_bytes(zipped(files | {"drawn.zip": carried}))
        assert not verify(forged).ok and "carries" in verify(forged, earlier=[first]).mismatch
    with pytest.raises(Invalid, match="not a version that drew"):
        Bundle.from_bytes(zipped(files | {"drawn.zip": zipped(files)}))
    with pytest.raises(Invalid, match="does not belong"):
        Bundle.from_bytes(zipped(members(first.to_bytes()) | {"drawn.zip": first.to_bytes()}))
    del files["drawn.zip"]
    with pytest.raises(Invalid, match=r"has no drawn\.zip"):
        Bundle.from_bytes(zipped(files))


def test_a_newer_receipt_with_an_older_bundle_says_which_bundle_to_get():
    first = published()
    second = corrected(first, example(questions=MISREAD))
    receipt = replace(receipt_of(second.seal, 3), version=2)
    assert verify(second, receipt).ok
    assert "older version 1" in verify(first, receipt).mismatch


def test_after_format_1_the_last_order_published_stands():
    first = Bundle.from_bytes((FIXTURES / "elf.zip").read_bytes())
    second = corrected(first, example("elf", questions=MISREAD), format=1)
    third = corrected(second, first.seal.inputs)
    assert first.result.drawn != second.result.drawn == third.result.drawn
    assert verify(third, earlier=[first, second]).ok
    back = replace(
        third, publication=replace(third.publication, drawn_from=1, result=first.result), drawn=first
    )
    assert "does not keep the order" in verify(back, earlier=[first, second]).mismatch


def test_the_bundles_of_format_2_still_verify():
    folder = FIXTURES / "format-2"
    first, second = folder / "elf.zip", folder / "elf-corrected.zip"
    for name, earlier in ("womac", []), ("elf", []), ("elf-corrected", ["--earlier", first]):
        said = run(folder / f"{name}.zip", "--receipt", folder / f"{name}-receipt.json", *earlier)
        assert said.endswith("\nVerified.\n")
    drawn, correction = (Bundle.from_bytes(path.read_bytes()) for path in (first, second))
    assert by_the_book.digest(second.read_bytes()) == correction.seal.digest
    assert by_the_book.places(second.read_bytes(), drawn.result.drawn) == places(correction)


@pytest.mark.parametrize("name", ["blend", "elf", "peer_log", "test-set"])
def test_the_bundles_of_format_3_still_verify(name):
    bundle, receipt = (FIXTURES / "format-3" / f"{name}{ending}" for ending in (".zip", "-receipt.json"))
    assert run(bundle, "--receipt", receipt).endswith("\nVerified.\n")
    assert by_the_book.digest(bundle.read_bytes()) == Bundle.from_bytes(bundle.read_bytes()).seal.digest


@pytest.mark.parametrize("name", ["blend", "elf-corrected"])
def test_the_bundles_of_format_4_still_verify(name):
    bundle, receipt = (FIXTURES / "format-4" / f"{name}{ending}" for ending in (".zip", "-receipt.json"))
    assert run(bundle, "--receipt", receipt).endswith("\nVerified.\n")
    assert by_the_book.digest(bundle.read_bytes()) == Bundle.from_bytes(bundle.read_bytes()).seal.digest


@pytest.mark.parametrize("name", ["auc", "brier", "f1", "kappa", "log_loss", "rmsle"])
def test_the_bundles_of_format_5_still_verify(name):
    bundle, receipt = (FIXTURES / "format-5" / f"{name}{ending}" for ending in (".zip", "-receipt.json"))
    assert run(bundle, "--receipt", receipt).endswith("\nVerified.\n")
    assert by_the_book.digest(bundle.read_bytes()) == Bundle.from_bytes(bundle.read_bytes()).seal.digest


@pytest.mark.parametrize("name", ["standard-log", "elf-log", "ftrl-quadratic"])
def test_the_bundles_of_the_log_rule_and_the_quadratic_regulariser_still_verify(name):
    assert run(FIXTURES / "scoring-options" / f"{name}.zip").endswith("\nVerified.\n")


def test_what_engine_1_sealed_keeps_its_winner_though_engine_2_would_name_another():
    """One of its two questions ended before any checkpoint."""
    old = Bundle.from_bytes((FIXTURES / "format-3" / "early-ending.zip").read_bytes())
    files = members(old.seal.to_bytes())
    manifest = {"format": 3, "seal": json.loads(files["manifest.json"])["seal"]}  # as 0.4.0 stored a seal
    waiting = Seal.from_bytes(zipped(files | {"manifest.json": json.dumps(manifest)}))
    afresh = Seal.from_bytes(seal(old.seal.inputs, SALT).to_bytes())
    assert verify(old).ok and verify(publish(waiting)).ok and verify(publish(afresh)).ok
    assert places(old) == places(publish(waiting)) != places(publish(afresh))
    assert places(publish(afresh))[1] == 1


def test_a_bundle_is_recomputed_by_the_engine_that_it_names(monkeypatch):
    old = published("standard")
    unknown = Bundle.from_bytes(with_values(old.to_bytes(), {"publication/engine": 99}))
    assert "engine 99" in verify(unknown).mismatch

    def with_other_totals(*given, **named):
        decision = decide(*given, **named)
        decision.board[3] *= 2
        return decision

    monkeypatch.setitem(engines.ENGINES, 99, with_other_totals)
    monkeypatch.setattr(scoring, "VERSION", 99)
    new = published("standard")
    assert new.publication.engine == 99 and (new.board != old.board).any()
    assert verify(old).ok and verify(new).ok and "total" in verify(unknown).mismatch
