"""What an entrant keeps from sealing, to hold the published result to."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal

from ..as_json import load, optional, parse_json, to_json
from ..cutoffs import NEVER, counts, standing_at
from ..grid import Kept
from ..solution import Cells
from .beacon import Beacon, NamedSource
from .digest import submission_digest
from .inputs import Terms


@dataclass(frozen=True)
class Forecast:
    question: int
    units: tuple[int | Decimal, ...]  # as it is kept
    made_at: datetime | None  # None if it counts whatever the cutoff, as an import without times does


@dataclass(frozen=True)
class Receipt:
    tournament: str
    version: int
    digest: str
    source: Beacon | NamedSource | None
    entrant: int
    standing: tuple[Forecast, ...]  # on public questions; under checkpoints, several a question
    private: tuple[Forecast, ...]  # every forecast on private questions, oldest first
    submission: str | None = optional(None)  # in a test set, the digest of their final one
    other_finals: tuple[str, ...] = optional(())  # the digests of the rest, if they have several

    def with_finals(self, finals: Iterable[Cells]) -> "Receipt":
        """The receipt of an entrant who has these finals, in any order."""
        digests = sorted(str(submission_digest(cells)) for cells in finals)
        return replace(self, submission=digests[0] if digests else None, other_finals=tuple(digests[1:]))

    def expected(self, terms: Terms) -> dict[int, list[Kept | None]]:
        """What a bundle with these terms must hold for this entrant, as `Inputs.standing_of` gives it."""
        history, timed = defaultdict(list), terms.rules.checkpoints > 1
        for forecast in self.standing:
            history[forecast.question].append((forecast.units, forecast.made_at if timed else None))
        for forecast in self.private:
            history[forecast.question].append((forecast.units, forecast.made_at))
        moments = {question.number: terms.moments(question) for question in terms.questions}
        standing = {
            number: standing_at(made, moments.get(number, [NEVER])) for number, made in history.items()
        }
        return {number: each for number, each in standing.items() if any(each)}

    def to_bytes(self) -> bytes:
        return to_json(self, indent=1)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Receipt":
        return load(cls, parse_json(data, "The receipt"), "receipt")


@dataclass(frozen=True)
class PublicQuestion:
    number: int
    cutoff: datetime | None


@dataclass(frozen=True)
class PublicSeal:
    """The part of a seal that anyone may see before publication. It is small, and makes every receipt."""

    tournament: str
    version: int
    digest: str
    source: Beacon | NamedSource | None
    public_questions: tuple[PublicQuestion, ...]
    checkpoints: int = optional(1)

    def receipt(self, entrant: int, history: Iterable[Forecast]) -> Receipt:
        """An entrant's receipt, from every forecast that they made, in time or not, in the order received.

        Saying which forecast stands on a private question would give away its cutoff, so those are all listed
        with their times. The bundle reveals the cutoffs, and `verify` then works out which should stand.
        """
        cutoffs = {question.number: question.cutoff for question in self.public_questions}
        made = sorted(history, key=lambda forecast: (forecast.made_at is not None, forecast.made_at))
        in_time = [f for f in made if f.question in cutoffs and counts(f.made_at, cutoffs[f.question])]
        standing = in_time if self.checkpoints > 1 else {f.question: f for f in in_time}.values()
        return Receipt(
            self.tournament,
            self.version,
            self.digest,
            self.source,
            entrant,
            standing=tuple(sorted(standing, key=lambda forecast: forecast.question)),
            private=tuple(forecast for forecast in made if forecast.question not in cutoffs),
        )

    def to_bytes(self) -> bytes:
        return to_json(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> "PublicSeal":
        return load(cls, parse_json(data, "The seal's public part"), "seal")
