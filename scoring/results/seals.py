"""Frozen inputs with their salted digest."""

import re
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import chain
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

import scoring

from .. import limits, metrics, registry
from ..as_json import load, optional, parse_json, to_json
from ..errors import BadOption, Invalid, require
from ..mechanisms.ftrl import REGULARISER
from ..options import CHECKPOINTS, MIN_COVERAGE, MISSED_RULE, RULE, rule_of
from ..subjects.questions import FORECASTS
from . import archive, finals_files
from .digest import digest_parts, digest_whole, line_checks
from .finals_files import SolutionRecord
from .inputs import Inputs, Terms, require_size
from .receipts import PublicQuestion, PublicSeal

SALT_BYTES = 32
TABLE = "forecasts.csv"
FINALS_HEADER = ("entrant", "finals", "check")
POINTS = "points.csv"
POINTS_HEADER = "question,number,points"
POINTS_LINE_BYTES = 32_768
# Seals leave these defaults out, so that older releases can verify them. They must never change.
UNWRITTEN_DEFAULTS = {option.name: option.default for option in (RULE, REGULARISER)}


@dataclass(frozen=True)
class SealFile:
    """A seal as a manifest holds it."""

    digest: str
    salt: str
    terms: Terms
    entrants: int  # lines in the tables
    parts: dict[str, str]
    solution: SolutionRecord | None = optional(None)  # from format 5, in place of that in the terms


@dataclass(frozen=True, eq=False)
class Seal:
    """Secret until publication, but for its public part."""

    inputs: Inputs
    salt: bytes
    digest: str
    parts: dict[str, str]
    checks: NDArray[np.int32]  # see `line_checks`
    engine: int  # the `scoring.VERSION` that it was made under, which decides it even after an upgrade

    def public_part(self, version: int = 1) -> PublicSeal:
        terms = self.inputs.terms
        public = tuple(PublicQuestion(q.number, q.cutoff) for q in terms.questions if not q.private)
        return PublicSeal(
            terms.slug, version, self.digest, terms.rules.source, public, terms.rules.checkpoints
        )

    def check(self) -> None:
        """Raise `Invalid`, naming the first part that is not as it was sealed."""
        found = digest_parts(self.inputs, self.salt)
        require(
            digest_whole(self.parts, self.salt) == self.digest,
            "The seal's digest does not match its salt and the digests of its parts.",
        )
        changed = self.inputs.entrants[line_checks(self.inputs, self.salt) != self.checks]
        for name in found | self.parts:
            if found.get(name) != self.parts.get(name):
                raise Invalid(self._name_change(name, name in found, changed))
        if changed.size:
            raise Invalid(f"The check on entrant {changed[0]}'s line of {TABLE} is wrong.")

    def _name_change(self, part: str, present: bool, changed: NDArray[np.int64]) -> str:
        name = repr(part[:100])[1:-1]  # a stranger's text, on its way to a terminal
        if part not in self.parts:
            return f"Added since sealing: the {name}."
        if not present:
            return f"Removed since sealing: the {name}."
        if part.startswith(FORECASTS) and changed.size == 1:
            return f"Changed since sealing: entrant {changed[0]}'s forecast on question {part.split()[-1]}."
        return f"Changed since sealing: the {name}."

    def record(self) -> SealFile:
        terms, solution = _as_recorded(self.inputs)
        return SealFile(self.digest, self.salt.hex(), terms, len(self.checks), self.parts, solution)

    def tables(self) -> dict[str, archive.Table]:
        blocks: list[NDArray[Any]] = [self.inputs.entrants[None], self.inputs.forecasts, self.checks[None]]
        return {TABLE: (FINALS_HEADER if self.inputs.finals else _header(self.inputs.terms), blocks)}

    def texts(self) -> dict[str, Iterable[str]]:
        if self.inputs.finals and (solution := self.inputs.terms.solution):
            return {finals_files.SOLUTION: finals_files.solution_lines(solution)}
        lines = (
            f"{question},{number},{packed}"
            for question, points in self.inputs.points.items()
            for number, packed in points.items()
        )
        return {POINTS: chain([POINTS_HEADER], lines)} if _has_points(self.inputs.terms) else {}

    def uncompressed(self) -> dict[str, Iterable[bytes]]:
        """Compressing floats would save little, and take longer than all the rest."""
        inputs, solution = self.inputs, self.inputs.terms.solution
        if not (inputs.finals and solution):
            return {}
        return {finals_files.FINALS: finals_files.packed_finals(solution, inputs.finals, inputs.entrants)}

    def write(self, file: IO[bytes]) -> None:
        manifest = {"seal": self.record(), "engine": self.engine}
        archive.write(file, manifest, self.tables(), self.texts(), self.uncompressed())

    def to_bytes(self) -> bytes:
        return archive.as_bytes(self.write)

    @classmethod
    def from_bytes(cls, data: bytes | IO[bytes]) -> "Seal":
        """A file must stay open while the seal is used, because finals are read as they are needed."""
        reader = archive.Reader(data)
        manifest = reader.manifest()
        sealed = read_seal(reader, manifest.get("seal"), manifest.get("engine", 1))
        sealed.check()
        return sealed


def seal(inputs: Inputs, salt: bytes, *, first: bool = True) -> Seal:
    """Freeze the inputs. The salt is `secrets.token_bytes(32)`, new for each seal.

    A correction's seal is not `first`, and may pass over entrants.
    """
    require(len(salt) == SALT_BYTES, f"The salt must be {SALT_BYTES} bytes.")
    if first:
        require_nobody_passed_over(inputs.terms)
    # Written out in full, options mean the same whatever a later release has as defaults.
    options = [
        each for each in checked_options(inputs.terms).items() if each not in UNWRITTEN_DEFAULTS.items()
    ]
    rules = replace(inputs.terms.rules, options=dict(options))
    # Read back, terms that a bundle could not carry are refused now and not after the draw.
    terms, solution = _as_recorded(inputs)
    record = SealFile("", "", replace(terms, rules=rules), 0, {}, solution)
    terms = load(SealFile, parse_json(to_json(record, indent=1), "The seal"), "seal").terms
    terms = replace(terms, solution=terms.solution or inputs.terms.solution)
    frozen = Inputs(
        terms, inputs.entrants.copy(), inputs.forecasts.copy(), deepcopy(inputs.points), inputs.finals
    )
    parts = digest_parts(frozen, salt)
    return Seal(frozen, salt, digest_whole(parts, salt), parts, line_checks(frozen, salt), scoring.VERSION)


def _as_recorded(inputs: Inputs) -> tuple[Terms, SolutionRecord | None]:
    if inputs.finals and inputs.terms.solution:
        return replace(inputs.terms, solution=None), finals_files.record_of(inputs.terms.solution)
    return inputs.terms, None


def require_nobody_passed_over(first: Terms) -> None:
    require(not first.passed_over, "A first seal cannot pass over entrants: only a correction can.")


def checked_options(terms: Terms) -> dict[str, Any]:
    """The official mechanism's options alone: whoever verifies may lack the site's other mechanisms."""
    rules = terms.rules
    try:
        mechanism, options = registry.get(rules.mechanism), registry.clean_options(rules.options)
        registry.check_kinds(mechanism, options, terms.subject.deciding_kinds)
    except BadOption as error:
        raise Invalid(f"The rules cannot be applied. {error}") from None
    require(
        mechanism.can_be_official, f"{mechanism.title} is only for comparison, and cannot decide a result."
    )
    require(
        mechanism.name == "standard" or (terms.metric, rules.finals) == (metrics.BRIER, 1),
        f"{mechanism.title} needs the metric brier, and one final an entrant.",
    )
    require(not terms.solution or rule_of(options) == "brier", "A test set cannot be scored by the log rule.")
    lottery = mechanism.lottery
    require(not lottery or rules.source, "A lottery needs a source of randomness.")
    require(lottery or not rules.source, "Only a lottery takes a source of randomness.")
    require(lottery or not terms.passed_over, "Only a draw can pass over entrants. Exclude them instead.")
    used = [MISSED_RULE, MIN_COVERAGE, *mechanism.options, *[CHECKPOINTS] * (rules.checkpoints > 1)]
    return {option.name: options[option.name] for option in used}


def read_seal(reader: archive.Reader, raw: object, engine: int) -> Seal:
    """The seal as the file claims it, not yet checked."""
    record = load(SealFile, raw, "seal")
    require(
        len(record.salt) == 2 * SALT_BYTES and not record.salt.strip("0123456789abcdef"),
        f"The salt is not {2 * SALT_BYTES} hex digits.",
    )
    if record.solution:
        inputs, table = _read_finals(reader, record)
    else:
        require_size(record.terms, record.entrants)
        table = reader.table(TABLE, _header(record.terms), record.entrants, np.int32)
        inputs = _inputs(reader, record.terms, table, record.entrants)
    return Seal(inputs, bytes.fromhex(record.salt), record.digest, record.parts, table[-1], engine)


def read_terms(file: bytes | IO[bytes]) -> Terms:
    """The terms of a trusted seal or bundle, without the cost of reading its forecasts."""
    reader = archive.Reader(file)
    return _terms(reader, _trusted_record(reader))


def read_entrant(file: bytes | IO[bytes], entrant: int) -> Inputs:
    """One entrant's inputs from a trusted seal or bundle, without the cost of reading everyone's."""
    reader = archive.Reader(file)
    record = _trusted_record(reader)
    if record.solution:
        inputs = _read_finals(reader, record)[0]
        assert inputs.finals
        return Inputs.of_finals(inputs.terms, inputs.entrants[inputs.entrants == entrant], inputs.finals)
    terms, line = record.terms, reader.line(TABLE, entrant)
    table = np.array([line] if line else [], np.int32).reshape(-1, terms.rows + 2).T
    return _inputs(reader, terms, table, limits.ENTRANTS, only=set(line or ()))


def _trusted_record(reader: archive.Reader) -> SealFile:
    """Without its parts, which are many."""
    return load(SealFile, reader.manifest()["seal"] | {"parts": {}}, "seal")


def _terms(reader: archive.Reader, record: SealFile) -> Terms:
    if not record.solution:
        return record.terms
    require(not record.terms.solution, "The manifest has two solutions.")
    return replace(record.terms, solution=finals_files.read_solution(reader, record.solution))


def _read_finals(reader: archive.Reader, record: SealFile) -> tuple[Inputs, NDArray[np.int32]]:
    require(0 <= record.entrants <= limits.ENTRANTS, f"A result holds at most {limits.ENTRANTS:,} entrants.")
    terms, table = _terms(reader, record), reader.table(TABLE, FINALS_HEADER, record.entrants, np.int32)
    assert terms.solution
    entrants = table[0].astype(np.int64)
    finals = finals_files.read_finals(reader, terms.solution, entrants, table[1])
    return Inputs(terms, entrants, table[1:2], finals=finals), table


def _has_points(terms: Terms) -> bool:
    return any(question.shape.has_points for question in terms.questions)


def _inputs(
    reader: archive.Reader,
    terms: Terms,
    table: NDArray[np.int32],
    entrants: int,
    only: set[int] | None = None,
) -> Inputs:
    points: dict[int, dict[int, str]] = {}
    if _has_points(terms):
        turns = sum(terms.live[each.number] for each in terms.questions if each.shape.has_points)
        lines = reader.lines(POINTS, 1 + entrants * turns, POINTS_LINE_BYTES)
        require(next(lines, "") == POINTS_HEADER, f"The header of {POINTS} is not {POINTS_HEADER}.")
        for place, line in enumerate(lines, 2):
            found = re.fullmatch(r"(\d{1,10}),(\d{1,9}),([-.,\d]+)", line)
            if not found or int(found[2]) in points.get(int(found[1]), ()):
                raise Invalid(f"Line {place} of {POINTS} is not a question, a new number and its points.")
            if only is None or int(found[2]) in only:
                points.setdefault(int(found[1]), {})[int(found[2])] = found[3]
    return Inputs(terms, table[0].astype(np.int64), table[1:-1], points)


def _header(terms: Terms) -> list[str]:
    return ["entrant", *terms.subject.headings(), "check"]
