import re
from dataclasses import replace
from datetime import timedelta

import pytest

from scoring import registry
from scoring.results import (
    QUICKNET,
    Beacon,
    Bundle,
    Exclusion,
    Forecast,
    Invalid,
    NamedSource,
    PublicSeal,
    Receipt,
    decide,
    publish,
    seal,
    verify,
)

from .examples import (
    CUTOFF,
    DISQUALIFIED,
    QUESTIONS,
    SALT,
    example,
    published,
    question,
    receipt_of,
    with_cell,
    with_terms,
    with_values,
)
from .test_chain import REAL_SIGNATURES, TEST_CHAIN, sign

TERMS, RESULT = "seal/terms", "publication/result"
HOUR = timedelta(hours=1)


@pytest.fixture(scope="module")
def data():
    return published("elf").to_bytes()


def mismatch(data):
    try:
        return verify(Bundle.from_bytes(data)).mismatch
    except Invalid as error:
        return str(error)


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({f"{TERMS}/questions/0/outcome": "no"}, "outcome of question 1"),
        ({f"{TERMS}/questions/0/outcome_units": [0]}, "outcome of question 1"),
        (
            {f"{TERMS}/questions/4/outcome": "yes", f"{TERMS}/questions/4/outcome_units": [10**6]},
            "Changed.*outcome of question 6",
        ),
        (
            {f"{TERMS}/questions/0/outcome": None, f"{TERMS}/questions/0/outcome_units": []},
            "Changed.*outcome of question 1",
        ),
        ({f"{TERMS}/questions/2/title": "Other"}, "wording of question 4"),
        ({f"{TERMS}/questions/2/private": True}, "wording of question 4"),
        ({f"{TERMS}/questions/2/topic": "x"}, "wording of question 4"),
        ({f"{TERMS}/questions/2/cutoff": None}, "cutoff of question 4"),
        ({f"{TERMS}/exclusions": []}, "Removed.*exclusion of entrant 9"),
        ({f"{TERMS}/exclusions/0/entrant": 3}, "Added.*exclusion of entrant 3"),
        ({f"{TERMS}/exclusions/0/category": "removed"}, "Changed.*exclusion of entrant 9"),
        ({f"{TERMS}/barred": []}, "barred bots"),
        ({f"{TERMS}/title": "Other"}, "the tournament"),
        ({f"{TERMS}/rules/options/min_coverage": 0.4}, "option min_coverage"),
        ({f"{TERMS}/rules/options/lotteries": "single"}, "option lotteries"),
        ({f"{TERMS}/rules/mechanism": "ftrl"}, "the mechanism"),
        ({f"{TERMS}/rules/scope": "private"}, "the scope"),
        ({f"{TERMS}/rules/prizes/1": 5}, "the prizes"),
        ({f"{TERMS}/rules/currency": "USD"}, "the prizes"),
        ({f"{TERMS}/rules/source/round": 657413}, "source of randomness"),
        ({"seal/salt": "00" * 32}, "digest does not match its salt"),
        ({"seal/digest": "00" * 32}, "digest does not match"),
        ({"seal/parts/scope": "00" * 32}, "digest does not match"),
        ({"publication/value": REAL_SIGNATURES[657413]}, "signature is not the beacon's for round 1000"),
        ({"publication/value": None}, "signature"),
        ({"publication/randomness": "00" * 32}, "randomness does not come from"),
        ({"publication/version": 2}, "version"),
        ({f"{RESULT}/places/0/entrant": 99}, "winners differ.*entrant 99 in place 1"),
        ({f"{RESULT}/places/1/cents": 7}, "winners differ.*place 2 with 7 cents"),
        ({f"{RESULT}/places": []}, "winners differ"),
        ({f"{RESULT}/drawn/4": 99}, "order drawn differs at position 5"),
        ({f"{RESULT}/points/2/entrant": 99}, "point for question 4"),
        ({f"{RESULT}/mechanism": "standard"}, "mechanism that decides is elf"),
        ({f"{RESULT}/passed_over": [21]}, "differ on who is passed over"),
        ({f"{TERMS}/passed_over": [21], f"{RESULT}/passed_over": [21]}, "Added.*passing over of entrant 21"),
    ],
)
def test_a_change_to_the_manifest_is_named(data, changes, named):
    assert re.search(named, mismatch(with_values(data, changes)))


@pytest.mark.parametrize(
    ("table", "entrant", "column", "value", "named"),
    [
        ("forecasts.csv", 8, "q4", 123, "entrant 8's forecast on question 4"),
        ("forecasts.csv", 8, "q6", -1, "entrant 8's forecast on question 6"),
        ("forecasts.csv", 2, "q1", 0, "entrant 2's forecast on question 1"),
        ("forecasts.csv", 8, "q5", 1, "entrant 8's forecast on question 5"),  # annulled
        ("forecasts.csv", 8, "q2.2", 7, "Entrant 8's forecast on question 2"),
        ("forecasts.csv", 8, "q1", 10**6 + 1, "Entrant 8's forecast on question 1"),
        ("forecasts.csv", 8, "entrant", 7, "list of entrants"),
        ("forecasts.csv", 8, "check", 7, "check on entrant 8's line"),
        ("board.csv", 8, "rank", 99, "entrant 8's rank is 99"),
        ("board.csv", 8, "total", 0, "entrant 8's total is 0"),
    ],
)
def test_a_change_to_a_table_is_named(data, table, entrant, column, value, named):
    assert named in mismatch(with_cell(data, table, entrant, column, value))


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"passed_over": (21,)}, "Added since sealing: the passing over of entrant 21."),
        ({"exclusions": (Exclusion(21, "removed"),)}, "Added since sealing: the exclusion of entrant 21."),
    ],
)
def test_dropping_the_real_winner_is_named_even_with_the_result_redone_to_suit(changes, named):
    honest = published("elf")
    inputs = with_terms(honest.seal.inputs, **changes)
    decision = decide(inputs, bytes.fromhex(honest.publication.randomness))
    assert honest.result.places[0].entrant == 21 != decision.result.places[0].entrant
    publication = replace(honest.publication, result=decision.result)
    forged = Bundle(replace(honest.seal, inputs=inputs), publication, decision.board)
    assert mismatch(forged.to_bytes()) == named


def test_a_mechanism_that_is_only_for_comparison_does_not_verify(monkeypatch):
    data, barred = published("peer_log").to_bytes(), replace(registry.get("peer_log"), can_be_official=False)
    monkeypatch.setattr(registry, "get", lambda name: barred)
    assert "only for comparison" in mismatch(data)


def test_a_changed_womac_winner_is_named():
    assert "entrant 99 in place 1" in mismatch(
        with_values(published().to_bytes(), {f"{RESULT}/places/0/entrant": 99})
    )


def test_repacking_alone_changes_nothing(data):
    assert mismatch(with_cell(with_values(data, {}), "forecasts.csv", 8, "entrant", 8)) is None


def test_a_bundle_cannot_vouch_for_its_own_beacon():
    for chain in TEST_CHAIN, replace(TEST_CHAIN, hash=QUICKNET.hash):
        bundle = publish(seal(example("elf", source=Beacon(chain, 7)), SALT), sign(7))
        assert "not drand quicknet" in verify(bundle).mismatch
        assert "not drand quicknet" in verify(bundle, beacon_key=QUICKNET.public_key).mismatch
        assert verify(bundle, beacon_key=TEST_CHAIN.public_key).ok


def test_an_old_round_cannot_be_passed_off_as_a_future_one():
    bundle = published("elf", source=Beacon(replace(QUICKNET, genesis=1_900_000_000), 1000))
    assert not verify(bundle).ok
    assert not verify(bundle, beacon_key=QUICKNET.public_key).ok


def test_dice_are_labelled_as_the_host_s_word():
    bundle = publish(seal(example("ftrl", source=NamedSource("Five dice")), SALT), "3 1 4 1 5")
    assert "The draw rests on the host's word that 'Five dice' showed '3 1 4 1 5'." in verify(bundle).findings
    assert "randomness" in mismatch(with_values(bundle.to_bytes(), {"publication/value": "6"}))


def test_a_receipt_catches_inputs_sealed_afresh():
    bundle = published("elf")
    receipt = Receipt.from_bytes(receipt_of(bundle.seal, 3).to_bytes())
    assert verify(bundle, receipt).ok
    forged = published("elf", questions=(question(1, "no"), *QUESTIONS[1:]))
    assert verify(forged).ok
    assert "receipt's digest differs" in verify(forged, receipt).mismatch
    assert "another source" in verify(bundle, replace(receipt, source=Beacon(QUICKNET, 999))).mismatch
    assert "is for 'other'" in verify(bundle, replace(receipt, tournament="other")).mismatch
    assert (
        "forecast on question 1" in verify(bundle, replace(receipt, standing=receipt.standing[1:])).mismatch
    )


def test_a_receipt_says_when_its_entrant_is_excluded():
    bundle = published()
    assert "excluded (disqualified)" in verify(bundle, receipt_of(bundle.seal, DISQUALIFIED)).findings[-1]


def history(number):
    return [
        Forecast(number, (3,), CUTOFF),
        Forecast(number, (1,), CUTOFF - 2 * HOUR),
        Forecast(number, (2,), CUTOFF - HOUR),
    ]


def sealed_with(private, standing):
    inputs = example("standard", questions=(question(1, "yes"), private))
    inputs.forecasts[:, 0] = 2, standing
    return seal(inputs, SALT)


def test_a_receipt_reveals_nothing_of_a_private_question_yet_holds_the_host_to_it():
    seals = [
        sealed_with(question(2, "yes", private=True), 2),
        sealed_with(question(2, "no", private=True, cutoff=CUTOFF - HOUR), 1),
        sealed_with(question(2, "no", private=True, cutoff=CUTOFF - 9 * HOUR), -1),
        sealed_with(question(2, None, private=True, cutoff=None), 3),
    ]
    public_seals = [PublicSeal.from_bytes(sealed.public_part().to_bytes()) for sealed in seals]
    receipts = [public_seal.receipt(1, history(1) + history(2)) for public_seal in public_seals]
    for public in public_seals, receipts:
        assert len({replace(item, digest="").to_bytes() for item in public}) == 1
    assert [forecast.units for forecast in receipts[0].standing] == [(2,)]
    assert all(verify(publish(sealed), receipt).ok for sealed, receipt in zip(seals, receipts, strict=True))


@pytest.mark.parametrize("standing", [-1, 1, 3])
def test_a_receipt_catches_the_wrong_private_forecast_being_sealed(standing):
    sealed = sealed_with(question(2, "yes", private=True), standing)
    receipt = sealed.public_part().receipt(1, history(1) + history(2))
    assert "forecast on question 2 is not the one on the receipt" in verify(publish(sealed), receipt).mismatch
