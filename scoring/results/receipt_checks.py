"""Hold a bundle to an entrant's receipt, which may be from before a correction."""

from collections.abc import Iterator
from datetime import datetime

from ..errors import Invalid, require
from .bundles import Bundle
from .receipts import Receipt

NEWER = "the newer receipt, which is beside the bundle on the result's page"


def check_receipt(bundle: Bundle, receipt: Receipt, given: dict[int, Bundle]) -> Iterator[str]:
    inputs, entrant = bundle.seal.inputs, receipt.entrant
    require(receipt.tournament == inputs.terms.slug, f"The receipt is for {receipt.tournament!r}.")
    require(receipt.source == inputs.terms.rules.source, "The receipt names another source of randomness.")
    _check_digest(bundle, receipt)
    if receipt.version == bundle.publication.version:
        yield "The receipt's digest matches."
        _check_forecasts(bundle, receipt)
    else:
        # Anyone can list a real digest as an earlier version of whatever they like.
        require(
            receipt.version in given,
            f"The receipt is for version {receipt.version}, from before a correction. "
            f"Give version {receipt.version}'s bundle too, with --earlier, or use {NEWER}.",
        )
        _check_forecasts(given[receipt.version], receipt)
        yield f"The receipt's digest matches version {receipt.version}."
        _check_forecasts(bundle, receipt, given[receipt.version])
    if _left_out(bundle, entrant):
        yield f"Entrant {entrant} is excluded, and the bundle had no room for their forecasts."
        return
    yield inputs.terms.subject.receipt_finding(inputs.table, entrant)
    if exclusion := inputs.terms.exclusion_of(entrant):
        yield f"They do not count: entrant {entrant} is excluded ({exclusion.category})."


def _check_digest(bundle: Bundle, receipt: Receipt) -> None:
    digests = {each.version: each.digest for each in bundle.history()}
    require(
        receipt.version <= bundle.publication.version or receipt.digest in digests.values(),
        f"The receipt is for version {receipt.version}, and this bundle is the older version "
        f"{bundle.publication.version}. Download version {receipt.version}'s bundle from the result's page, "
        "once it is published.",
    )
    for reopened in bundle.publication.superseded:
        require(
            reopened.digest != receipt.digest,
            "The receipt is from before a correction, for a seal that was replaced and never published. "
            f"The hosts' reason was {reopened.reason!r}. Use {NEWER}.",
        )
    # Format 1 does not list the seals that were replaced.
    hint = f" If the hosts sealed again after you saved it, use {NEWER}." * (bundle.format == 1)
    require(
        receipt.digest in digests.values(),
        f"The receipt's digest differs: these are not the inputs that were sealed.{hint}",
    )
    require(
        digests.get(receipt.version) == receipt.digest,
        f"The receipt's digest was sealed as version {receipt.version}, but the bundle has it as another.",
    )


def _check_forecasts(bundle: Bundle, receipt: Receipt, receipts_own: Bundle | None = None) -> None:
    """`receipts_own` is the receipt's version, where `bundle` corrects it."""
    if _left_out(bundle, receipt.entrant):
        return
    inputs, cutoffs, version = bundle.seal.inputs, _cutoffs(bundle), bundle.publication.version
    finals = inputs.terms.subject.finals_of(inputs.table, receipt.entrant)
    require(
        receipt.with_finals(finals) == receipt,
        f"Entrant {receipt.entrant}'s finals are not those on the receipt."
        if receipt.other_finals or len(finals) > 1
        else f"Entrant {receipt.entrant}'s final submission is not the one on the receipt.",
    )
    expected, sealed = receipt.expected(inputs.terms), inputs.standing_of(receipt.entrant)
    for number in sorted(expected | sealed):
        if expected.get(number) == sealed.get(number):
            continue
        if receipts_own and _cutoffs(receipts_own).get(number) != cutoffs.get(number):
            raise Invalid(
                f"The receipt is from before a correction that moved the cutoff of question {number}, "
                f"which changes the forecast that stands. Use {NEWER}."
            )
        where = f" in version {version}" if receipts_own else ""
        raise Invalid(
            f"Entrant {receipt.entrant}'s forecast on question {number}{where} is not the one on the receipt."
        )


def _cutoffs(bundle: Bundle) -> dict[int, datetime | None]:
    return {question.number: question.cutoff for question in bundle.seal.inputs.terms.questions}


def _left_out(bundle: Bundle, entrant: int) -> bool:
    return bundle.format > 1 and bundle.seal.inputs.leaves_out(entrant)
