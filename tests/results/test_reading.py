"""A bundle comes from a stranger: whatever it holds, reading it ends in a result or a clear refusal."""

import json
import tracemalloc
import zipfile
from contextlib import suppress
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.results import Bundle, Invalid, Receipt, limits, verify
from scoring.results.digest import digest_parts, digest_whole

from .examples import SALT, members, published, receipt_of, with_cell, with_values, zipped

SEEDED = settings(derandomize=True, max_examples=120, deadline=None, database=None)
SCALARS = st.one_of(
    st.sampled_from(
        [None, True, 0, -1, 2**31, 10**30, "", "1e999999999", "\ud800", "\x1b[2J", "choice", "auto"]
    ),
    st.sampled_from(["0001-01-01T00:00:00+23:00", "standard", "ftrl", "logit", "numeric", "private"]),
    st.integers(),
    st.floats(),
    st.text(max_size=5),
)
VALUES = SCALARS | st.lists(SCALARS, max_size=2) | st.dictionaries(st.text(max_size=3), SCALARS, max_size=2)


@cache
def good():
    return published("elf").to_bytes()


def paths(node, prefix=""):
    steps = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for step, child in steps:
        yield f"{prefix}{step}"
        yield from paths(child, f"{prefix}{step}/") if step != "parts" else ()


@cache
def manifest_paths():
    return list(paths(json.loads(members(good())["manifest.json"])))


def check(data):
    """Fails on anything but `Invalid`. Digests are made to fit, so that odd values reach the scoring too."""
    try:
        bundle = Bundle.from_bytes(data)
    except Invalid as error:
        assert str(error).isprintable()
        return
    parts = digest_parts(bundle.seal.inputs, SALT)
    forged = Bundle.from_bytes(
        with_values(data, {"seal/parts": parts, "seal/digest": digest_whole(parts, SALT)})
    )
    for verdict in verify(bundle), verify(forged):
        assert all(line.isprintable() for line in (*verdict.findings, verdict.mismatch or ""))


def splice(data, draw):
    start = draw(st.integers(0, len(data)))
    return data[:start] + draw(st.binary(max_size=4)) + data[start + draw(st.integers(0, 4)) :]


@SEEDED
@given(st.data())
def test_any_value_in_the_manifest(data):
    check(with_values(good(), {data.draw(st.sampled_from(manifest_paths())): data.draw(VALUES)}))


@SEEDED
@given(st.data())
def test_any_damage_to_the_zip(data):
    damaged = bytearray(good())
    # Headers are at the two ends, and the middle is compressed data under a checksum.
    for place in data.draw(st.lists(st.integers(-220, 60), min_size=1, max_size=3)):
        damaged[place] = data.draw(st.integers(0, 255))
    check(bytes(damaged))
    check(splice(good(), data.draw))


@SEEDED
@given(st.data())
def test_any_damage_to_a_member(data):
    files = members(good())
    name = data.draw(st.sampled_from(sorted(files)))
    check(zipped({**files, name: splice(files[name], data.draw)}))


@settings(SEEDED, max_examples=50)
@given(st.data())
def test_any_value_in_a_receipt(data):
    bundle = Bundle.from_bytes(good())
    files = {"manifest.json": receipt_of(bundle.seal, 3).to_bytes()}
    path = data.draw(st.sampled_from(list(paths(json.loads(files["manifest.json"])))))
    text = members(with_values(zipped(files), {path: data.draw(VALUES)}))["manifest.json"]
    with suppress(Invalid):
        assert (verify(bundle, Receipt.from_bytes(text)).mismatch or "").isprintable()


def replacing(name, content, data=None):
    return zipped({**members(data or good()), name: content})


def claiming(size, data):
    """The zip with every member claiming to unpack to this many bytes."""
    head, *entries = data.split(b"PK\x01\x02")
    return b"PK\x01\x02".join([head, *(e[:20] + size.to_bytes(4, "little") + e[24:] for e in entries)])


def endless_line():
    header = members(good())["forecasts.csv"].splitlines(keepends=True)[0]
    return replacing(
        "forecasts.csv", header + b"1" * 50 * 2**20, with_values(good(), {"seal/entrants": 500_000})
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "not a readable zip"),
        (lambda: zipped({}), "has no manifest.json"),
        (lambda: claiming(limits.JSON_BYTES + 1, good()), "manifest.json is too large"),
        (lambda: claiming(100, replacing("manifest.json", b" " * 50 * 2**20)), "not a readable zip"),
        (lambda: replacing("manifest.json", b"[" * 500_000), "nested too deeply"),
        (lambda: replacing("manifest.json", b"[" + b"{}," * 2_000_000), "too large"),
        (lambda: replacing("manifest.json", b"9" * 100_000), "not valid JSON"),
        (lambda: replacing("manifest.json", b'{"format": 1, "format": 1}'), "same key twice"),
        (lambda: replacing("forecasts.csv", b"0" * 2**20), "forecasts.csv is too large"),
        (endless_line, "Line 2 of forecasts.csv"),
        (lambda: zipped(members(good()), zipfile.ZIP_BZIP2), "not compressed with deflate"),
        (lambda: zipped({str(name): b"" for name in range(200)}), "too many files"),
        (lambda: zipped({**members(good()), "winners.txt": b"Me"}), "does not belong"),
        (lambda: with_values(good(), {"format": 99}), "newer Brierpatch"),
        (lambda: with_values(good(), {"format": 1}), "format 1 lacks"),
        (lambda: with_values(good(), {"seal/entrants": 10**9}), "at most 500,000 entrants"),
        (lambda: with_values(good(), {"seal/entrants": 500_000}), "fewer lines"),
        (lambda: with_values(good(), {"seal/entrants": 11}), "more lines"),
        (
            lambda: with_values(good(), {"seal/terms/questions/2/upper": "1e999999999"}),
            r"questions\[2\].upper",
        ),
        (lambda: with_cell(good(), "forecasts.csv", 3, "q1", 2**32), "Line 4 of forecasts.csv"),
        (lambda: with_cell(good(), "forecasts.csv", 3, "q1", ""), "Line 4 of forecasts.csv"),
        (lambda: with_cell(good(), "board.csv", 3, "rank", "1.0"), "Line 4 of board.csv"),
    ],
)
def test_a_bad_bundle_is_refused_in_little_memory(make, message):
    data = make()
    tracemalloc.start()
    try:
        with pytest.raises(Invalid, match=message):
            Bundle.from_bytes(data)
        assert tracemalloc.get_traced_memory()[1] < 25 * 2**20
    finally:
        tracemalloc.stop()
