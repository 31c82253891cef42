"""A correction, real or made up, against the receipt and the bundle from before it."""

from dataclasses import replace
from datetime import timedelta

import pytest

from scoring.results import Bundle, Exclusion, Invalid, NamedSource, Superseded, publish, seal, verify

from .examples import (
    CUTOFF,
    QUESTIONS,
    SALT,
    SIGNATURE,
    example,
    published,
    question,
    receipt_of,
    with_terms,
    with_values,
)

DICE = NamedSource("Five dice")
MISREAD = (question(1, "no"), *QUESTIONS[1:4], question(6, None, private=True), QUESTIONS[5])


def corrected(first, inputs, **options):
    salt = bytes([first.publication.version]) * 32
    return publish(seal(inputs, salt, first=False), corrects=first, reason="A mistake", **options)


def posing_as_a_correction(first, inputs, value=None):
    """What a host's own code could make, with none of `publish`'s checks."""
    bundle = publish(seal(inputs, bytes(32)), value, format=first.format)
    history = tuple(replace(each, randomness=bundle.publication.randomness) for each in first.history())
    publication = replace(bundle.publication, version=2, reason="A typo", earlier=history)
    return Bundle.from_bytes(replace(bundle, publication=publication).to_bytes())


def test_an_earlier_receipt_needs_the_earlier_bundle_and_then_says_what_changed():
    first = published()
    inputs = with_terms(example(questions=MISREAD), exclusions=(Exclusion(5, "disqualified"),), barred=())
    second, receipt = corrected(first, inputs), receipt_of(first.seal, 3)

    assert "Give version 1's bundle too, with --earlier" in verify(second, receipt).mismatch
    verdict = verify(second, receipt, earlier=[first])
    assert (verdict.mismatch, verdict.unchecked) == (None, ())
    assert [
        line.split("the host ")[1] for line in verdict.findings if line.startswith("From version 1 to 2")
    ] == [
        "changed the barred bots.",
        "removed the exclusion of entrant 9.",
        "changed the outcome of question 1, 6.",
        "added the exclusion of entrant 5.",
    ]


def test_an_earlier_receipt_holds_both_versions_to_its_forecasts():
    first, inputs = published(), example()
    inputs.forecasts[0, 0] = 5
    second = corrected(first, inputs)
    assert verify(second, receipt_of(first.seal, 3), earlier=[first]).ok
    for sealed, version in (first.seal, " in version 2"), (second.seal, ""):
        receipt = replace(receipt_of(sealed, 1), digest=first.seal.digest)
        found = verify(second, receipt, earlier=[first]).mismatch
        assert found == f"Entrant 1's forecast on question 1{version} is not the one on the receipt."


@pytest.mark.parametrize(
    ("inputs", "named"),
    [
        (example("standard"), "cannot change the mechanism"),
        (example(options={"k": 0.5}), "cannot change the mechanism"),
        (example(scope="private"), "cannot change the mechanism"),
        (example(prizes=(1,)), "cannot change the prizes"),
        (example(currency="USD"), "cannot change the prizes"),
    ],
)
def test_a_made_up_correction_with_other_rules_does_not_get_past_a_receipt(inputs, named):
    first = published()
    forged, receipt = posing_as_a_correction(first, inputs), receipt_of(first.seal, 3)
    assert not verify(forged, receipt).ok
    assert named in verify(forged, receipt, earlier=[first]).mismatch


def test_a_made_up_correction_in_format_1_cannot_roll_again():
    inputs = example("ftrl", source=DICE)
    first = publish(seal(inputs, SALT), "3 1 4", format=1)
    rerolled = posing_as_a_correction(first, inputs, "6 6 6")
    assert "the randomness that version 1 has" in verify(rerolled, earlier=[first]).mismatch
    without = with_terms(inputs, exclusions=(Exclusion(2, "disqualified"),))
    redrawn = posing_as_a_correction(first, without, "3 1 4")
    assert "Entrant 2 was in the draw" in verify(redrawn, earlier=[first]).mismatch


@pytest.mark.parametrize(
    ("path", "value", "named"),
    [("places/0/entrant", 99, "winners"), ("digest", "00" * 32, "digest"), ("reason", "None", "reason")],
)
def test_what_is_listed_of_an_earlier_version_is_checked_or_said_not_to_be(path, value, named):
    first = published()
    data = corrected(first, example(questions=MISREAD)).to_bytes()
    second = Bundle.from_bytes(with_values(data, {f"publication/earlier/0/{path}": value}))
    assert f"the {named} that version 1 has" in verify(second, earlier=[first]).mismatch
    alone = verify(second)
    assert alone.unchecked == (1,) and "Version 1's winners were not checked" in "".join(alone.findings)


def test_the_earlier_bundle_must_itself_verify_and_be_earlier():
    first = published()
    second = corrected(first, example())
    changed = Bundle.from_bytes(with_values(first.to_bytes(), {"publication/result/places/0/entrant": 99}))
    other = publish(seal(with_terms(example(), slug="other"), SALT))
    for earlier, named in [
        ([changed], "In version 1's bundle: The winners differ"),
        ([second], "not before version 2"),
        ([first, first], "same version"),
        ([other], "is for 'other'"),
    ]:
        assert named in verify(second, earlier=earlier).mismatch


def test_a_receipt_from_before_a_correction_points_to_the_newer_one():
    first = published()
    receipt, again = receipt_of(first.seal, 3), seal(example(questions=MISREAD), bytes(32))
    resealed = publish(again, superseded=[Superseded(first.seal.digest, "Misread")])
    inputs = example(questions=(replace(QUESTIONS[0], cutoff=CUTOFF - timedelta(days=99)), *QUESTIONS[1:]))
    inputs.forecasts[0] = -1
    for verdict, named in [
        (verify(Bundle.from_bytes(resealed.to_bytes()), receipt), "'Misread'"),
        (verify(publish(again, format=1), receipt), "sealed again"),
        (verify(corrected(first, inputs), receipt), "--earlier"),
        (verify(corrected(first, inputs), receipt, earlier=[first]), "cutoff of question 1"),
    ]:
        assert named in verdict.mismatch and "newer receipt" in verdict.mismatch
    assert "newer receipt" not in verify(publish(again), receipt).mismatch  # no seal is owned up to


def test_any_of_several_earlier_versions_can_be_given():
    first = published("elf")
    second = corrected(first, example("elf", questions=MISREAD))
    third = corrected(second, with_terms(second.seal.inputs, passed_over=(21,)), drawn=first)
    receipt = receipt_of(first.seal, 3)
    whole, part = verify(third, receipt, earlier=[second, first]), verify(third, receipt, earlier=[first])
    assert (whole.ok, whole.unchecked, part.ok, part.unchecked) == (True, (), True, (2,))
    assert "From version 2 to 3, the host added the passing over of entrant 21." in whole.findings
    assert verify(third, receipt, earlier=[second]).unchecked == ()  # it carries the first


def test_in_format_1_only_a_correction_passes_over_entrants():
    inputs = with_terms(example("elf"), passed_over=(21,))
    with pytest.raises(Invalid, match="first seal cannot pass over"):
        seal(inputs, SALT)
    with pytest.raises(Invalid, match="first seal cannot pass over"):
        publish(seal(inputs, SALT, first=False), SIGNATURE, format=1)
    second = corrected(publish(seal(example("elf"), SALT), SIGNATURE, format=1), inputs, format=1)
    as_first = replace(second, publication=replace(second.publication, version=1, reason="", earlier=()))
    assert "first seal cannot pass over" in verify(as_first).mismatch
    announced_as_first = receipt_of(second.seal, 3)
    assert "was sealed as version 1" in verify(second, announced_as_first).mismatch
