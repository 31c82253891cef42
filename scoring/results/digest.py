"""The sealed digest. It is a hash of hashes, one for each part, so that a change can be named."""

import json
from collections.abc import Iterator, Mapping
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray

from .as_json import plain
from .beacon import Beacon, Source
from .inputs import Inputs, Question, Terms

FORECASTS = "forecasts on question"
CHECKED_CELLS = 2**20  # at a time


def digest_parts(inputs: Inputs, salt: bytes) -> dict[str, str]:
    return {name: sha256(salt + _fields(name) + body).hexdigest() for name, body in _parts(inputs)}


def digest_whole(parts: Mapping[str, str], salt: bytes) -> str:
    pairs = b"".join(_fields(name, parts[name]) for name in sorted(parts))
    return sha256(salt + _fields("brierpatch seal 1") + pairs).hexdigest()


def submission_digest(cells: NDArray[np.int32] | None) -> str | None:
    """What a receipt holds in place of a final submission."""
    return None if cells is None else sha256(cells.astype(">i4").tobytes()).hexdigest()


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
    if solution := inputs.terms.solution:
        shape = _fields(solution.kind, plain(solution.lower), plain(solution.upper), *solution.options)
        yield "kind of target", shape
        yield "ids of the rows", _fields(*solution.ids)
        yield "usage of the rows", bytes(solution.private)
        yield "targets", solution.target_array.astype(">i4").tobytes()
        for entrant in inputs.entrants.tolist():
            if (final := inputs.final_of(entrant)) is not None:
                yield f"submission of entrant {entrant}", final.astype(">i4").tobytes()
    for question, rows in inputs.by_question():
        yield f"wording of question {question.number}", _wording(question)
        yield (
            f"cutoff of question {question.number}",
            _fields(plain(question.cutoff)) if question.cutoff else b"",
        )
        outcome = b"" if question.outcome is None else _fields(question.outcome, *question.outcome_units)
        yield f"outcome of question {question.number}", outcome
        yield f"{FORECASTS} {question.number}", rows.astype(">i4").tobytes()
        if question.axis != "linear" or question.unit:
            yield f"axis of question {question.number}", _fields(question.axis, question.unit)
        if question.opens_at or question.closes_at:
            times = (plain(each) if each else "" for each in (question.opens_at, question.closes_at))
            yield f"schedule of question {question.number}", _fields(*times)
        if points := inputs.points.get(question.number):
            lines = (f"{number},{packed}" for number, packed in sorted(points.items()))
            yield f"points on question {question.number}", _fields(*lines)


def _terms(terms: Terms) -> Iterator[tuple[str, bytes]]:
    rules = terms.rules
    yield "tournament", _fields(terms.slug, terms.title)
    yield "mechanism", _fields(rules.mechanism)
    for name, value in rules.options.items():
        yield f"option {name}", _fields(json.dumps(value))
    yield "scope", _fields(rules.scope)
    yield "prizes", _fields(rules.currency, *rules.prizes)
    yield "source of randomness", _source(rules.source)
    for exclusion in terms.exclusions:
        yield f"exclusion of entrant {exclusion.entrant}", _fields(exclusion.category)
    for entrant in terms.passed_over:
        yield f"passing over of entrant {entrant}", b""
    yield "barred bots", _fields(*terms.barred)


def _wording(question: Question) -> bytes:
    visibility = "private" if question.private else "public"
    text = _fields(question.key, question.title, question.kind, question.topic, visibility)
    return text + _fields(plain(question.lower), plain(question.upper), *question.options)


def _source(source: Source | None) -> bytes:
    if isinstance(source, Beacon):
        chain = source.chain
        return _fields(chain.hash, chain.public_key, chain.genesis, chain.period, source.round)
    return _fields(source.name) if source else b""


def _fields(*values: str | int) -> bytes:
    """Netstrings: with its length in front, no field can run into the next."""
    texts = (str(value).encode() for value in values)
    return b"".join(b"%d:%b," % (len(text), text) for text in texts)
