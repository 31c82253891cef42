from dataclasses import replace
from datetime import UTC, datetime, timedelta
from hashlib import sha256

import pytest

from scoring.results import QUICKNET, Beacon, Invalid, NamedSource

from .test_chain import REAL_SIGNATURES, sign

INFINITY = "c0" + "00" * 47


@pytest.mark.parametrize(("round", "signature"), REAL_SIGNATURES.items())
def test_a_real_signature_verifies_for_its_round_and_not_the_next(round, signature):
    assert Beacon(QUICKNET, round).randomness(signature) == sha256(bytes.fromhex(signature)).digest()
    with pytest.raises(Invalid, match=f"not the beacon's for round {round + 1}"):
        Beacon(QUICKNET, round + 1).randomness(signature)


def test_a_pasted_signature_gives_one_randomness_however_it_is_spelt():
    beacon, signature = Beacon(QUICKNET, 1000), REAL_SIGNATURES[1000]
    assert beacon.randomness(f" {signature.upper()}\n") == beacon.randomness(signature)


@pytest.mark.parametrize(
    "signature", ["", "zz", "é", "00" * 48, "ff" * 48, INFINITY, REAL_SIGNATURES[1000] + "00", sign(1000)]
)
def test_other_signatures_are_refused(signature):
    with pytest.raises(Invalid, match="The signature"):
        Beacon(QUICKNET, 1000).randomness(signature)


@pytest.mark.parametrize("key", ["", "key", INFINITY + "00" * 48])
def test_a_key_that_anyone_could_sign_for_is_refused(key):
    with pytest.raises(Invalid, match="key"):
        Beacon(replace(QUICKNET, public_key=key), 1).randomness(INFINITY)


def test_rounds_and_times():
    time = datetime.fromtimestamp(1692803367 + 3 * 999, UTC)
    tick = timedelta(microseconds=1)
    assert Beacon(QUICKNET, 1000).time == time
    assert [QUICKNET.round_from(moment) for moment in (time - tick, time, time + tick)] == [1000, 1000, 1001]
    assert QUICKNET.round_from(datetime(2000, 1, 1, tzinfo=UTC)) == 1


@pytest.mark.parametrize("milliseconds", [0, 1, 1500, 2999])
def test_a_seal_names_the_first_round_ten_minutes_ahead(milliseconds):
    now = datetime(2030, 1, 1, tzinfo=UTC) + timedelta(milliseconds=milliseconds)
    assert 600 <= (Beacon.after(now).time - now).total_seconds() < 603


@pytest.mark.parametrize("round", [0, -1, 2**64])
def test_a_round_with_no_date_is_refused(round):
    with pytest.raises(Invalid):
        Beacon(QUICKNET, round)


def test_dice_ignore_spacing_and_need_a_value():
    dice = NamedSource("Five dice")
    assert dice.randomness(" 3  1 4\n") == sha256(b"3 1 4").digest()
    with pytest.raises(Invalid):
        dice.randomness(" ")
