"""Recompute a bundle, and say what matches or the first thing that does not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

import scoring

from .beacon import QUICKNET, Beacon
from .bundles import Bundle, randomness_of
from .deciding import BOARD, Result, decide
from .errors import Invalid, require
from .prizes import Place
from .receipts import Receipt


@dataclass(frozen=True)
class Verdict:
    """Safe to print: text from the bundle is quoted, with its control characters escaped."""

    findings: tuple[str, ...]  # what matched, and what has to be taken on trust
    mismatch: str | None

    @property
    def ok(self) -> bool:
        return self.mismatch is None


def verify(bundle: Bundle, receipt: Receipt | None = None, *, beacon_key: str | None = None) -> Verdict:
    """`beacon_key` is the public key, in hex, of a chain to trust besides quicknet."""
    findings = []
    try:
        for finding in _checks(bundle, receipt, beacon_key):
            findings.append(finding)
    except Invalid as mismatch:
        return Verdict(tuple(findings), str(mismatch))
    return Verdict(tuple(findings), None)


def _checks(bundle: Bundle, receipt: Receipt | None, beacon_key: str | None) -> Iterator[str]:
    inputs, publication = bundle.seal.inputs, bundle.publication
    yield f"Tournament {inputs.terms.title!r} ({inputs.terms.slug!r}), version {publication.version}."
    if publication.earlier:
        yield f"It corrects version {publication.version - 1}: {publication.reason!r}."
    bundle.seal.check()
    yield (
        f"The rules, {len(inputs.terms.questions):,} questions and {len(inputs.entrants):,} entrants' "
        f"forecasts match the sealed digest {bundle.seal.digest}."
    )
    yield from _check_randomness(bundle, beacon_key)
    yield from _check_result(bundle)
    if receipt:
        yield from _check_receipt(bundle, receipt)
    else:
        yield "No receipt was given, so compare that digest with the one announced at sealing."


def _check_randomness(bundle: Bundle, beacon_key: str | None) -> Iterator[str]:
    source, publication = bundle.seal.inputs.terms.rules.source, bundle.publication
    if isinstance(source, Beacon) and source.chain != QUICKNET:
        # Whoever holds a chain's key knows every round in advance, so a bundle cannot vouch for its own.
        key = source.chain.public_key
        require(
            key == (beacon_key or "").lower() and key and key != QUICKNET.public_key,
            "The beacon is not drand quicknet, and its key is not one that you gave as trusted.",
        )
    randomness = randomness_of(bundle.seal, publication.value)
    require(
        publication.randomness == (randomness.hex() if randomness else None),
        "The randomness does not come from the signature or value given.",
    )
    if isinstance(source, Beacon):
        chain = "drand quicknet" if source.chain == QUICKNET else "the chain whose key you gave"
        yield f"The signature is that of {chain} for round {source.round}, due at {source.time}."
    elif source:
        yield f"The draw rests on the host's word that {source.name!r} showed {publication.value!r}."


def _check_result(bundle: Bundle) -> Iterator[str]:
    inputs, claimed = bundle.seal.inputs, bundle.result
    if bundle.publication.engine != scoring.VERSION:
        yield f"It was scored by engine {bundle.publication.engine}, and this is engine {scoring.VERSION}."
    decision = decide(inputs, bytes.fromhex(bundle.publication.randomness or "") or None, claimed.passed_over)
    result = decision.result
    require(claimed.mechanism == result.mechanism, f"The mechanism that decides is {result.mechanism}.")
    if result.mechanism != inputs.terms.rules.mechanism:
        yield "WOMAC had too few entrants or questions, so the standard rule decided."
    _check_board(bundle.board, decision.board)
    yield f"The board matches, recomputed under {result.mechanism}."
    _check_draw(claimed, result)
    if result.drawn:
        yield "The order drawn matches."
    if result.passed_over:
        yield f"The host passed over these entrants after the draw: {_some(result.passed_over)}."
    for found_place, place in zip_longest(claimed.places, result.places):
        require(
            found_place == place,
            f"The winners differ: the bundle has {_place(found_place)}, not {_place(place)}.",
        )
    winners = [place.entrant for place in result.places if place.place == 1]
    yield f"The places and prizes match. First: {f'entrant {_some(winners)}' if winners else 'nobody'}."


def _check_board(claimed: np.ndarray, board: np.ndarray) -> None:
    if (wrong := np.argwhere((claimed != board).T)).size:
        column, row = wrong[0]
        subject = f"entrant {board[0, column]}'s {BOARD[row]}"
        raise Invalid(
            f"On the board, {subject} is {claimed[row, column]}, but should be {board[row, column]}."
        )


def _check_draw(claimed: Result, result: Result) -> None:
    require(claimed.passed_over == result.passed_over, "Those passed over are not all entrants in the draw.")
    for found, point in zip_longest(claimed.points, result.points):
        require(found == point, f"The winner of the point for question {(point or found).question} differs.")
    for turn, (listed, entrant) in enumerate(zip_longest(claimed.drawn, result.drawn), 1):
        require(listed == entrant, f"The order drawn differs at position {turn}.")


def _check_receipt(bundle: Bundle, receipt: Receipt) -> Iterator[str]:
    inputs = bundle.seal.inputs
    require(receipt.tournament == inputs.terms.slug, f"The receipt is for {receipt.tournament!r}.")
    require(receipt.source == inputs.terms.rules.source, "The receipt names another source of randomness.")
    if receipt.digest == bundle.seal.digest:
        yield "The receipt's digest matches."
    else:
        earlier = [version for version in bundle.publication.earlier if version.digest == receipt.digest]
        require(earlier, "The receipt's digest differs: these are not the inputs that were sealed.")
        yield f"The receipt's digest is for version {earlier[0].version}: check it with that bundle too."
    expected = receipt.expected({question.number: question.cutoff for question in inputs.terms.questions})
    sealed = inputs.forecasts_of(receipt.entrant)
    for number in sorted(expected | sealed):
        require(
            expected.get(number) == sealed.get(number),
            f"Entrant {receipt.entrant}'s forecast on question {number} is not the one on the receipt.",
        )
    yield f"Entrant {receipt.entrant}'s {len(sealed):,} standing forecasts match the receipt."
    for exclusion in inputs.terms.exclusions:
        if exclusion.entrant == receipt.entrant:
            yield f"They do not count: entrant {receipt.entrant} is excluded ({exclusion.category})."


def _place(place: Place | None) -> str:
    return f"entrant {place.entrant} in place {place.place} with {place.cents} cents" if place else "nobody"


def _some(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers[:20])) + (f" and {len(numbers) - 20:,} more" if numbers[20:] else "")
