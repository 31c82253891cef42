"""The sealed digest. It is a hash of hashes, one for each part, so that a change can be named."""

import json
from collections.abc import Iterator, Mapping
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray

from ..solution import Cells
from ..subjects.base import big_endian, netstrings
from .beacon import Beacon, Source
from .inputs import Inputs, Terms

CHECKED_CELLS = 2**20  # at a time


def digest_parts(inputs: Inputs, salt: bytes) -> dict[str, str]:
    return {name: sha256(salt + netstrings(name) + body).hexdigest() for name, body in _parts(inputs)}


def digest_whole(parts: Mapping[str, str], salt: bytes) -> str:
    pairs = b"".join(netstrings(name, parts[name]) for name in sorted(parts))
    return sha256(salt + netstrings("brierpatch seal 1") + pairs).hexdigest()


def submission_digest(cells: Cells | None) -> str | None:
    """What a receipt holds in place of a final submission."""
    return None if cells is None else sha256(big_endian(cells)).hexdigest()


def line_checks(inputs: Inputs, salt: bytes) -> NDArray[np.int32]:
    """Six digits for each entrant. They prove nothing, but point to whose forecast was changed."""
    checks = []
    step = max(16, CHECKED_CELLS // max(len(inputs.forecasts), 1))
    for start in range(0, len(inputs.entrants), step):
        part = slice(start, start + step)
        lines = np.vstack([inputs.entrants[part], inputs.forecasts[:, part]]).T.astype(">i4", order="C")
        checks += [
            int.from_bytes(sha256(salt + line.tobytes()).digest()[:4], "big") % 10**6 for line in lines
        ]
    return np.array(checks, np.int32)


def _parts(inputs: Inputs) -> Iterator[tuple[str, bytes]]:
    yield from _terms(inputs.terms)
    yield "list of entrants", inputs.entrants.astype(">i4").tobytes()
    yield from inputs.terms.subject.digest_parts(inputs.table)


def _terms(terms: Terms) -> Iterator[tuple[str, bytes]]:
    rules = terms.rules
    yield "tournament", netstrings(terms.slug, terms.title)
    yield "mechanism", netstrings(rules.mechanism)
    for name, value in rules.options.items():
        yield f"option {name}", netstrings(json.dumps(value))
    if rules.finals > 1:
        yield "finals allowed", netstrings(rules.finals)
    yield "scope", netstrings(rules.scope)
    yield "prizes", netstrings(rules.currency, *rules.prizes)
    yield "source of randomness", _source(rules.source)
    for exclusion in terms.exclusions:
        yield f"exclusion of entrant {exclusion.entrant}", netstrings(exclusion.category)
    for entrant in terms.passed_over:
        yield f"passing over of entrant {entrant}", b""
    yield "barred bots", netstrings(*terms.barred)


def _source(source: Source | None) -> bytes:
    if isinstance(source, Beacon):
        chain = source.chain
        return netstrings(chain.hash, chain.public_key, chain.genesis, chain.period, source.round)
    return netstrings(source.name) if source else b""
