"""Recompute a bundle, and say what matches or the first thing that does not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

import numpy as np

import scoring

from .beacon import QUICKNET, Beacon
from .bundles import Bundle, randomness_of
from .corrections import changes, require_same_draw
from .deciding import BOARD, Result, decide
from .errors import Invalid, require, some
from .prizes import Place
from .receipts import Receipt
from .seals import require_nobody_passed_over

LISTED = {"digest": "digest", "randomness": "randomness", "places": "winners", "reason": "reason"}


@dataclass(frozen=True)
class Verdict:
    """Safe to print: text from the bundle is quoted, with its control characters escaped."""

    findings: tuple[str, ...]  # what matched, and what has to be taken on trust
    mismatch: str | None
    unchecked: tuple[int, ...]  # earlier versions whose bundles were not given

    @property
    def ok(self) -> bool:
        return self.mismatch is None


def verify(
    bundle: Bundle,
    receipt: Receipt | None = None,
    *,
    earlier: Sequence[Bundle] = (),
    beacon_key: str | None = None,
) -> Verdict:
    """`earlier` are bundles of versions that this one corrects, in any order.

    `beacon_key` is the public key, in hex, of a chain to trust besides quicknet.
    """
    findings, mismatch = [], None
    given = {each.publication.version: each for each in earlier}
    try:
        require(len(given) == len(earlier), "Two of the earlier bundles are of the same version.")
        for finding in _checks(bundle, receipt, given, beacon_key):
            findings.append(finding)
    except Invalid as error:
        mismatch = str(error)
    unchecked = tuple(each.version for each in bundle.publication.earlier if each.version not in given)
    return Verdict(tuple(findings), mismatch, unchecked)


def _checks(
    bundle: Bundle, receipt: Receipt | None, given: dict[int, Bundle], beacon_key: str | None
) -> Iterator[str]:
    yield from _check_alone(bundle, beacon_key)
    for before, after in pairwise([*(given[version] for version in sorted(given)), bundle]):
        yield from _check_correction(before, after, beacon_key)
    for listed in bundle.publication.earlier:
        if listed.version not in given:
            yield (
                f"Version {listed.version}'s winners were not checked, because its bundle was not given. "
                f"This bundle says that {_first(listed.places)} came first."
            )
    if receipt:
        yield from _check_receipt(bundle, receipt, given)
    else:
        yield "No receipt was given, so compare the sealed digest with the one announced at sealing."


def _check_alone(bundle: Bundle, beacon_key: str | None) -> Iterator[str]:
    inputs, publication = bundle.seal.inputs, bundle.publication
    yield f"Tournament {inputs.terms.title!r} ({inputs.terms.slug!r}), version {publication.version}."
    bundle.seal.check()
    if publication.earlier:
        yield f"It corrects version {publication.version - 1}: {publication.reason!r}."
    else:
        require_nobody_passed_over(inputs.terms)
    yield (
        f"The rules, {len(inputs.terms.questions):,} questions and {len(inputs.entrants):,} entrants' "
        f"forecasts match the sealed digest {bundle.seal.digest}."
    )
    yield from _check_randomness(bundle, beacon_key)
    yield from _check_result(bundle)


def _check_correction(before: Bundle, after: Bundle, beacon_key: str | None) -> Iterator[str]:
    old, new = before.publication.version, after.publication.version
    require(old < new, f"The bundle given as earlier is version {old}, which is not before version {new}.")
    require(
        before.seal.inputs.terms.slug == after.seal.inputs.terms.slug,
        f"The bundle given as earlier is for {before.seal.inputs.terms.slug!r}.",
    )
    try:
        list(_check_alone(before, beacon_key))
    except Invalid as error:
        raise Invalid(f"In version {old}'s bundle: {error}") from None
    for true, listed in zip(before.history(), after.publication.earlier, strict=False):
        for field, name in LISTED.items():
            require(
                getattr(true, field) == getattr(listed, field),
                f"Version {new} does not list the {name} that version {true.version} has.",
            )
    require_same_draw(before.seal, before.board, after.seal)
    yield (
        f"Version {old}'s bundle verifies too, with the digest and winners listed, and the same mechanism, "
        f"prizes and randomness. First: {_first(before.result.places)}."
    )
    for change in list(changes(before.seal, after.seal)) or ["changed none of the inputs"]:
        yield f"From version {old} to {new}, the host {change}."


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
    decision = decide(inputs, bytes.fromhex(bundle.publication.randomness or "") or None)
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
        yield f"The host passed over these entrants after the draw: {some(result.passed_over)}."
    for found_place, place in zip_longest(claimed.places, result.places):
        require(
            found_place == place,
            f"The winners differ: the bundle has {_place(found_place)}, not {_place(place)}.",
        )
    yield f"The places and prizes match. First: {_first(result.places)}."


def _check_board(claimed: np.ndarray, board: np.ndarray) -> None:
    if (wrong := np.argwhere((claimed != board).T)).size:
        column, row = wrong[0]
        subject = f"entrant {board[0, column]}'s {BOARD[row]}"
        raise Invalid(
            f"On the board, {subject} is {claimed[row, column]}, but should be {board[row, column]}."
        )


def _check_draw(claimed: Result, result: Result) -> None:
    require(
        claimed.passed_over == result.passed_over, "The result and the seal differ on who is passed over."
    )
    for found, point in zip_longest(claimed.points, result.points):
        require(found == point, f"The winner of the point for question {(point or found).question} differs.")
    for turn, (listed, entrant) in enumerate(zip_longest(claimed.drawn, result.drawn), 1):
        require(listed == entrant, f"The order drawn differs at position {turn}.")


def _check_receipt(bundle: Bundle, receipt: Receipt, given: dict[int, Bundle]) -> Iterator[str]:
    inputs = bundle.seal.inputs
    require(receipt.tournament == inputs.terms.slug, f"The receipt is for {receipt.tournament!r}.")
    require(receipt.source == inputs.terms.rules.source, "The receipt names another source of randomness.")
    digests = {each.version: each.digest for each in bundle.history()}
    require(
        receipt.digest in digests.values(),
        "The receipt's digest differs: these are not the inputs that were sealed.",
    )
    require(
        digests.get(receipt.version) == receipt.digest,
        f"The receipt's digest was sealed as version {receipt.version}, but the bundle has it as another.",
    )
    if receipt.version == bundle.publication.version:
        yield "The receipt's digest matches."
    else:
        # Anyone can list a real digest as an earlier version of whatever they like.
        require(
            receipt.version in given,
            f"The receipt is for version {receipt.version}, so alone it says nothing of this version. "
            f"Give version {receipt.version}'s bundle too, with --earlier.",
        )
        _check_forecasts(given[receipt.version], receipt)
        yield f"The receipt's digest matches version {receipt.version}."
    _check_forecasts(bundle, receipt)
    sealed = inputs.forecasts_of(receipt.entrant)
    yield f"Entrant {receipt.entrant}'s {len(sealed):,} standing forecasts match the receipt."
    for exclusion in inputs.terms.exclusions:
        if exclusion.entrant == receipt.entrant:
            yield f"They do not count: entrant {receipt.entrant} is excluded ({exclusion.category})."


def _check_forecasts(bundle: Bundle, receipt: Receipt) -> None:
    inputs = bundle.seal.inputs
    expected = receipt.expected({question.number: question.cutoff for question in inputs.terms.questions})
    sealed = inputs.forecasts_of(receipt.entrant)
    where = (
        f" in version {bundle.publication.version}" if receipt.version != bundle.publication.version else ""
    )
    for number in sorted(expected | sealed):
        require(
            expected.get(number) == sealed.get(number),
            f"Entrant {receipt.entrant}'s forecast on question {number}{where} "
            "is not the one on the receipt.",
        )


def _first(places: Sequence[Place]) -> str:
    winners = [place.entrant for place in places if place.place == 1]
    return f"entrant {some(winners)}" if winners else "nobody"


def _place(place: Place | None) -> str:
    return f"entrant {place.entrant} in place {place.place} with {place.cents} cents" if place else "nobody"
