"""Recompute a bundle, and say what matches or the first thing that does not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

import numpy as np

from ..errors import Invalid, require, some
from ..metrics import BRIER
from .beacon import QUICKNET, Beacon
from .bundles import Bundle, randomness_of, require_continuity
from .corrections import changes
from .deciding import BOARD, Result
from .digest import digest_parts
from .engines import engine
from .prizes import Place
from .receipt_checks import check_receipt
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
        if carried := bundle.drawn:
            version = carried.publication.version
            require(
                given.setdefault(version, carried) is carried or _same(given[version], carried),
                f"The bundle given as version {version} is not the one that this bundle carries.",
            )
        for finding in _checks(bundle, receipt, given, beacon_key):
            findings.append(finding)
    except Invalid as error:
        mismatch = str(error)
    unchecked = tuple(each.version for each in bundle.publication.earlier if each.version not in given)
    return Verdict(tuple(findings), mismatch, unchecked)


def _same(one: Bundle, other: Bundle) -> bool:
    """In what they hold, since two zips of the same files can differ."""

    def records(bundle: Bundle) -> tuple[object, ...]:
        held = digest_parts(bundle.seal.inputs, b"")
        return bundle.format, bundle.publication, bundle.seal.record(), bundle.seal.inputs.points, held

    def tables(bundle: Bundle) -> tuple[np.ndarray, ...]:
        return bundle.board, bundle.seal.inputs.entrants, bundle.seal.inputs.forecasts, bundle.seal.checks

    return records(one) == records(other) and all(map(np.array_equal, tables(one), tables(other)))


def _checks(
    bundle: Bundle, receipt: Receipt | None, given: dict[int, Bundle], beacon_key: str | None
) -> Iterator[str]:
    yield from _check_alone(bundle, given, beacon_key)
    for before, after in pairwise([*(given[version] for version in sorted(given)), bundle]):
        yield from _check_correction(before, after, given, beacon_key)
    for listed in bundle.publication.earlier:
        if listed.version not in given:
            yield (
                f"Version {listed.version}'s winners were not checked, because its bundle was not given. "
                f"This bundle says that {_first(listed.places)} came first."
            )
    if receipt:
        yield from check_receipt(bundle, receipt, given)
    else:
        yield "No receipt was given, so compare the sealed digest with the one announced at sealing."


def _check_alone(bundle: Bundle, given: dict[int, Bundle], beacon_key: str | None) -> Iterator[str]:
    inputs, publication = bundle.seal.inputs, bundle.publication
    yield f"Tournament {inputs.terms.title!r} ({inputs.terms.slug!r}), version {publication.version}."
    bundle.seal.check()
    if publication.earlier:
        yield f"It corrects version {publication.version - 1}: {publication.reason!r}."
    elif bundle.format == 1:
        require_nobody_passed_over(inputs.terms)
    yield (
        f"The rules, {inputs.terms.subject} and {len(inputs.entrants):,} entrants' "
        f"forecasts match the sealed digest {bundle.seal.digest}."
    )
    yield from _check_randomness(bundle, beacon_key)
    yield from _check_result(bundle, given)


def _check_correction(
    before: Bundle, after: Bundle, given: dict[int, Bundle], beacon_key: str | None
) -> Iterator[str]:
    old, new = before.publication.version, after.publication.version
    require(old < new, f"The bundle given as earlier is version {old}, which is not before version {new}.")
    require(
        before.seal.inputs.terms.slug == after.seal.inputs.terms.slug,
        f"The bundle given as earlier is for {before.seal.inputs.terms.slug!r}.",
    )
    try:
        list(_check_alone(before, given, beacon_key))
    except Invalid as error:
        raise Invalid(f"In version {old}'s bundle: {error}") from None
    for true, listed in zip(before.history(), after.publication.earlier, strict=False):
        for field, name in LISTED.items():
            require(
                getattr(true, field) == getattr(listed, field),
                f"Version {new} does not list the {name} that version {true.version} has.",
            )
    require_continuity(before, after.seal, after.format)
    if kept := after.publication.drawn_from:
        # Every version in format 1 drew an order of its own, and the last of them stands.
        require(
            kept >= old if before.format == 1 else kept == before.drawing_version,
            f"Version {new} does not keep the order that version {old} has.",
        )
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


def _check_result(bundle: Bundle, given: dict[int, Bundle]) -> Iterator[str]:
    inputs, publication, claimed = bundle.seal.inputs, bundle.publication, bundle.result
    decide, randomness = engine(publication.engine), bytes.fromhex(publication.randomness or "") or None
    decision = decide(inputs, randomness, kept=_kept_draw(bundle, given))
    result = decision.result
    require(claimed.mechanism == result.mechanism, f"The mechanism that decides is {result.mechanism}.")
    if result.mechanism != inputs.terms.rules.mechanism:
        yield f"{inputs.terms.rules.mechanism} cannot score these inputs, so the standard rule decided."
    _check_board(bundle.board, decision.board)
    by_metric = f", by the metric {inputs.terms.metric}" * (inputs.terms.metric != BRIER)
    yield f"The board matches, recomputed under {result.mechanism}{by_metric}."
    _check_draw(claimed, result)
    if publication.drawn_from:
        yield f"The order is the one drawn for version {publication.drawn_from}."
        if publication.drawn_from > 1:
            yield "That version is in format 1, which drew the order again with the randomness known."
    elif result.drawn:
        yield "The order drawn matches."
        if publication.earlier:
            yield "This correction is in format 1, which drew the order again with the randomness known."
    if result.passed_over:
        yield f"The host passed over these entrants after the draw: {some(result.passed_over)}."
    for found_place, place in zip_longest(claimed.places, result.places):
        require(
            found_place == place,
            f"The winners differ: the bundle has {_place(found_place)}, not {_place(place)}.",
        )
    yield f"The places and prizes match. First: {_first(result.places)}."


def _kept_draw(bundle: Bundle, given: dict[int, Bundle]) -> Result | None:
    version = bundle.publication.drawn_from
    if version is None:
        return None
    require(
        version in given,
        f"The winners come from the order drawn for version {version}, which this bundle's format does "
        f"not carry. Give version {version}'s bundle too, with --earlier.",
    )
    require(
        given[version].seal.digest == bundle.publication.earlier[version - 1].digest,
        f"Version {bundle.publication.version} does not list the digest that version {version} has.",
    )
    return given[version].draw_for(bundle.seal)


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
    for position, (listed, entrant) in enumerate(zip_longest(claimed.drawn, result.drawn), 1):
        require(listed == entrant, f"The order drawn differs at position {position}.")


def _first(places: Sequence[Place]) -> str:
    winners = [place.entrant for place in places if place.place == 1]
    return f"entrant{'s' * (len(winners) > 1)} {some(winners)}" if winners else "nobody"


def _place(place: Place | None) -> str:
    return f"entrant {place.entrant} in place {place.place} with {place.cents} cents" if place else "nobody"
