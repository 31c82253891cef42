"""How far the work of sealing and publishing has got. Runs are for hosts alone."""

from dataclasses import dataclass
from functools import cached_property

from django.utils import timezone

from ..models import Randomness, Run, Seal, Tournament
from .seals import randomness_of, seals_of

KINDS = (Run.Kind.SCORING, Run.Kind.REVIEW, Run.Kind.SEAL, Run.Kind.BEACON, Run.Kind.PUBLISH, Run.Kind.FINISH)


@dataclass(frozen=True)
class Progress:
    tournament: Tournament

    @cached_property
    def seal(self) -> Seal | None:
        return seals_of(self.tournament).first()

    @cached_property
    def randomness(self) -> Randomness | None:
        return randomness_of(self.tournament)

    @property
    def awaits_randomness(self) -> bool:
        return self.seal is not None and self.seal.is_lottery and self.randomness is None

    @property
    def round_is_due(self) -> bool:
        return (
            self.seal is not None and self.seal.round_at is not None and self.seal.round_at <= timezone.now()
        )

    @cached_property
    def draw_is_open(self) -> bool:
        return self.seal is not None and self.seal.draw_is_open(self.seal.now())

    @cached_property
    def runs(self) -> dict[str, Run]:
        """The latest run of each kind, leaving out an attempt to publish an earlier seal."""
        recent = self.tournament.runs.defer("result", "arguments").order_by("id")
        latest = {kind.value: run for kind in KINDS if (run := recent.filter(kind=kind).last())}
        if Run.Kind.PUBLISH in latest and latest[Run.Kind.PUBLISH].pk < latest[Run.Kind.SEAL].pk:
            del latest[Run.Kind.PUBLISH]
        return latest

    @property
    def public_state_key(self) -> str:
        """A key that changes when the result's page would. Nothing secret goes into it."""
        number = self.seal.number if self.seal else 0
        return f"{self.tournament.stage}-{number}-{self.awaits_randomness:d}{self.round_is_due:d}"

    @property
    def host_state_key(self) -> str:
        """A key that changes when the host's page should reload.

        Only the beacon's first failure counts, because each reload would wipe a signature that is being
        pasted.
        """
        runs = (f"{run.pk}.{run.unfinished:d}{bool(run.error):d}" for run in self.runs.values())
        return "-".join([self.public_state_key, str(self.tournament.revision), *runs])

    @property
    def busy(self) -> bool:
        return any(run.unfinished for kind, run in self.runs.items() if kind != Run.Kind.BEACON)
