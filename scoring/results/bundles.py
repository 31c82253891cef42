"""A published result with everything needed to recompute it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import NDArray

from ..as_json import load, plain
from ..errors import require
from . import archive, seals
from .corrections import require_same_field, require_same_rules
from .deciding import BOARD, Result
from .engines import engine
from .prizes import Place
from .seals import Seal, read_seal, require_nobody_passed_over

TABLE = "board.csv"
DRAWN = "drawn.zip"
NOT_IN_FORMAT_1: dict[str, object] = {"drawn_from": None, "superseded": []}


@dataclass(frozen=True)
class Earlier:
    """A version that this one corrects."""

    version: int
    digest: str
    reason: str
    randomness: str | None
    places: tuple[Place, ...]


@dataclass(frozen=True)
class Superseded:
    """A seal that was reopened and never published. Entrants may still hold its receipts."""

    digest: str
    reason: str


@dataclass(frozen=True)
class Publication:
    version: int
    reason: str  # for a correction
    earlier: tuple[Earlier, ...]  # oldest first
    engine: int  # the version of the scoring code
    value: str | None  # the beacon's signature, or what the named source showed
    randomness: str | None  # hex
    result: Result
    drawn_from: int | None = None  # for a lottery's correction, the version whose order it keeps
    superseded: tuple[Superseded, ...] = ()  # oldest first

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
    format: int = archive.FORMAT
    drawn: "Bundle | None" = None  # from format 4, the version whose order a lottery's correction keeps

    def __post_init__(self) -> None:
        own = self.publication
        keeps_order = self.format > 1 and own.earlier and own.randomness
        require(
            own.drawn_from in (range(1, own.version) if keeps_order else [None]),
            "A lottery's correction, and only that, names an earlier version whose order it keeps.",
        )
        require(
            (self.drawn and self.drawn.publication.version) == _carried_version(own, self.format),
            "A lottery's correction, and only that, carries the version whose order it keeps.",
        )
        terms = self.seal.inputs.terms
        require(
            self.format > 2 or terms.subject.fits_early_bundles,
            f"Format {self.format} has no checkpoints, distributions, units or test sets.",
        )
        require(
            self.format > 4 or not self.seal.inputs.finals, f"Format {self.format} has no file of finals."
        )

    @property
    def drawing_version(self) -> int:
        return self.publication.drawn_from or self.publication.version

    def draw_for(self, correction: Seal) -> Result:
        """This bundle's own draw, taken far enough to fill a correction's places."""
        return engine(self.publication.engine)(
            self.seal.inputs,
            randomness_of(self.seal, self.publication.value),
            ineligible=correction.inputs.terms.ineligible,
        ).result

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
        return archive.as_bytes(self.write)

    def write(self, file: IO[bytes]) -> None:
        lacking = NOT_IN_FORMAT_1 if self.format == 1 else {}
        publication = {name: value for name, value in plain(self.publication).items() if name not in lacking}
        manifest = {"publication": publication, "seal": self.seal.record()}
        tables = {**self.seal.tables(), TABLE: (BOARD, [self.board])}
        uncompressed = self.seal.uncompressed() | ({DRAWN: [self.drawn.to_bytes()]} if self.drawn else {})
        archive.write(file, manifest, tables, self.seal.texts(), uncompressed, self.format)

    @classmethod
    def from_bytes(cls, data: bytes | IO[bytes]) -> "Bundle":
        """The bundle as the file claims it. Only `verify` says whether that is true.

        A file must stay open while the bundle is used, because finals are read as they are needed.
        """
        return cls._read(archive.Reader(data))

    @classmethod
    def _read(cls, reader: archive.Reader, *, is_carried: bool = False) -> "Bundle":
        manifest = reader.manifest()
        require(manifest.keys() <= {"format", "publication", "seal"}, "The manifest has an unknown section.")
        raw = manifest.get("publication")
        if manifest["format"] == 1 and isinstance(raw, dict):
            require(
                raw.keys().isdisjoint(NOT_IN_FORMAT_1), "The publication has a field that format 1 lacks."
            )
            raw |= NOT_IN_FORMAT_1
        publication = load(Publication, raw, "publication")
        require(not (is_carried and publication.drawn_from), f"{DRAWN} is not a version that drew an order.")
        carries = bool(_carried_version(publication, manifest["format"]))
        sealed = read_seal(reader, manifest.get("seal"), publication.engine)
        reader.allow_only(seals.TABLE, TABLE, *sealed.texts(), *sealed.uncompressed(), *[DRAWN] * carries)
        board = reader.table(TABLE, BOARD, len(sealed.checks), np.int64)
        drawn = cls._read(reader.inner_zip(DRAWN), is_carried=True) if carries else None
        return cls(sealed, publication, board, manifest["format"], drawn)


def _carried_version(publication: Publication, format: int) -> int | None:
    return publication.drawn_from if format > 3 else None


def publish(
    sealed: Seal,
    value: str | None = None,
    *,
    corrects: Bundle | None = None,
    reason: str = "",
    drawn: Bundle | None = None,
    superseded: Sequence[Superseded] = (),
    format: int = archive.FORMAT,
) -> Bundle:
    """Decide the winners. `value` is the beacon's signature or what the named source showed, for a lottery.

    A correction gives the latest bundle and a reason. Its `value` defaults to that bundle's. It keeps the
    order of the latest's `drawing_version`, whose bundle is `drawn` if the latest neither is nor carries it.
    In format 1 it drew again.
    """
    earlier: tuple[Earlier, ...] = ()
    if corrects:
        value = corrects.publication.value if value is None else value
        earlier = corrects.history()
        require_continuity(corrects, sealed, format)
    elif format == 1:
        require_nobody_passed_over(sealed.inputs.terms)
    randomness, kept, drawn_from = randomness_of(sealed, value), None, None
    if corrects and randomness and format > 1:
        drawn, drawn_from = drawn or corrects.drawn or corrects, corrects.drawing_version
        require(
            drawn.seal.digest == earlier[drawn_from - 1].digest and not drawn.publication.drawn_from,
            f"Give the bundle of version {drawn_from}, whose order stands.",
        )
        kept = drawn.draw_for(sealed)
    decision = engine(sealed.engine)(sealed.inputs, randomness, kept=kept)
    publication = Publication(
        version=len(earlier) + 1,
        reason=reason,
        earlier=earlier,
        engine=sealed.engine,
        value=value,
        randomness=randomness.hex() if randomness else None,
        result=decision.result,
        drawn_from=drawn_from,
        superseded=tuple(superseded) if format > 1 else (),
    )
    return Bundle(
        sealed, publication, decision.board, format, drawn if _carried_version(publication, format) else None
    )


def require_continuity(before: Bundle, sealed: Seal, format: int) -> None:
    """What a correction, in this format, must keep from a version before it."""
    require_same_rules(before.seal, sealed)
    require(format >= before.format, "A correction cannot go back to an older format.")
    if format == 1:
        require_same_field(before.board, sealed)


def randomness_of(sealed: Seal, value: str | None) -> bytes | None:
    source = sealed.inputs.terms.rules.source
    if source is None:
        require(value is None, "Only a lottery takes a signature or a value.")
        return None
    return source.randomness(value or "")
