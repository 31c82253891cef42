"""A published result with everything needed to recompute it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import scoring

from . import archive, seals
from .corrections import require_same_draw
from .deciding import BOARD, Result, decide
from .errors import require
from .prizes import Place
from .records import load
from .seals import Seal, read_seal, require_nobody_passed_over

TABLE = "board.csv"


@dataclass(frozen=True)
class Earlier:
    """A version that this one corrects."""

    version: int
    digest: str
    reason: str
    randomness: str | None
    places: tuple[Place, ...]


@dataclass(frozen=True)
class Publication:
    version: int
    reason: str  # for a correction
    earlier: tuple[Earlier, ...]  # oldest first
    engine: int  # the version of the scoring code
    value: str | None  # the beacon's signature, or what the named source showed
    randomness: str | None  # hex
    result: Result

    def __post_init__(self) -> None:
        require(
            [*(earlier.version for earlier in self.earlier), self.version]
            == list(range(1, len(self.earlier) + 2)),
            "The result's version does not follow from the earlier versions listed.",
        )
        require(
            bool(self.reason.strip()) == bool(self.earlier), "A correction, and only that, gives a reason."
        )
        require(
            all(earlier.randomness == self.randomness for earlier in self.earlier),
            "A correction must reuse the first version's randomness.",
        )


@dataclass(frozen=True, eq=False)
class Bundle:
    seal: Seal
    publication: Publication
    board: NDArray[np.int64]  # as in a `Decision`

    @property
    def result(self) -> Result:
        return self.publication.result

    def history(self) -> tuple[Earlier, ...]:
        """Every version up to this one, as a correction must list them."""
        own = self.publication
        return (
            *own.earlier,
            Earlier(own.version, self.seal.digest, own.reason, own.randomness, own.result.places),
        )

    def to_bytes(self) -> bytes:
        manifest = {"publication": self.publication, "seal": self.seal.record()}
        return archive.write(manifest, {**self.seal.tables(), TABLE: (BOARD, list(self.board))})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Bundle":
        """The bundle as the file claims it. Only `verify` says whether that is true."""
        reader = archive.Reader(data)
        reader.allow_only(seals.TABLE, TABLE)
        manifest = reader.manifest()
        require(manifest.keys() <= {"publication", "seal"}, "The manifest has an unknown section.")
        publication = load(Publication, manifest.get("publication"), "publication")
        sealed = read_seal(reader, manifest.get("seal"))
        return cls(sealed, publication, reader.table(TABLE, BOARD, len(sealed.checks), np.int64))


def publish(
    sealed: Seal,
    value: str | None = None,
    *,
    corrects: Bundle | None = None,
    reason: str = "",
) -> Bundle:
    """Decide the winners. `value` is the beacon's signature or what the named source showed, for a lottery.

    A correction gives the latest bundle and a reason. Its `value` defaults to that bundle's.
    """
    earlier: tuple[Earlier, ...] = ()
    if corrects:
        require_same_draw(corrects.seal, corrects.board, sealed)
        value = corrects.publication.value if value is None else value
        earlier = corrects.history()
    else:
        require_nobody_passed_over(sealed.inputs.terms)
    randomness = randomness_of(sealed, value)
    decision = decide(sealed.inputs, randomness)
    in_hex = randomness.hex() if randomness else None
    publication = Publication(
        len(earlier) + 1, reason, earlier, scoring.VERSION, value, in_hex, decision.result
    )
    return Bundle(sealed, publication, decision.board)


def randomness_of(sealed: Seal, value: str | None) -> bytes | None:
    source = sealed.inputs.terms.rules.source
    if source is None:
        require(value is None, "Only a lottery takes a signature or a value.")
        return None
    return source.randomness(value or "")
