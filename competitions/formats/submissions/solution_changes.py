"""What a new file changes in a solution."""

from dataclasses import dataclass, field, replace
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from competitions.core.errors import Conflict
from competitions.models import Tournament
from competitions.tables.problems import listed
from scoring.grid import MISSED

from .files.solution import IGNORED, PRIVATE, PUBLIC, SolutionFile
from .secrecy import Searched

LOCKED = "The ids, usages and kind of target are locked, so a new file can change only targets."


@dataclass(frozen=True)
class SolutionChange:
    """A checked change to a solution. Its slow work is already done, so saving holds up no submission."""

    new: SolutionFile
    old: SolutionFile | None  # if it is locked
    rests_on: tuple[UUID | None, bool]
    searched: Searched
    losses: dict[int, int] = field(default_factory=dict)

    @property
    def places(self) -> NDArray[np.intp]:
        """The indexes of the targets that change."""
        return np.flatnonzero(self.new.targets != (self.old or self.new).targets)

    @property
    def counts(self) -> dict[str, int]:
        places = self.places
        before, after = (self.old or self.new).targets[places], self.new.targets[places]
        private = self.new.usage[places] == PRIVATE
        kinds = {
            "public_corrected": ~private,
            "private_corrected": private & (before != MISSED) & (after != MISSED),
            "filled_in": before == MISSED,
            "withdrawn": after == MISSED,
        }
        return {name: int(rows.sum()) for name, rows in kinds.items()}


def merged(tournament: Tournament, old: SolutionFile, file: SolutionFile, target_named: bool) -> SolutionFile:
    """The stored solution, with each target that the file gives."""
    if file.scored.shape != old.scored.shape:
        raise _locked("has other classes or bounds")
    for fault, ids in ("lacks", set(old.ids) - set(file.ids)), ("adds", set(file.ids) - set(old.ids)):
        if ids:
            raise _locked(f"{fault} {listed(sorted(ids), 5)}")
    # Kaggle's files mark a game that was never played as ignored.
    withdrawn = (old.usage == PRIVATE) & (file.usage == IGNORED)
    if moved := np.flatnonzero((file.usage != old.usage) & ~withdrawn).tolist():
        raise _locked(f"has another usage for {listed([old.ids[place] for place in moved], 5)}")
    targets = np.where((file.targets != MISSED) | withdrawn, file.targets, old.targets)
    if not tournament.test_set.deadline_passed and ((old.targets == MISSED) & (targets != MISSED)).any():
        message = "A blank target can be filled in only after the deadline, since entrants may know it too."
        raise Conflict("deadline_ahead", message, item="file")
    # Entrants' programs use the headings, so those change only if the wrong column was being scored.
    rename = target_named and (targets != old.targets)[old.usage == PUBLIC].any()
    return replace(
        old,
        headings=[old.headings[0], *(file if rename else old).headings[1:]],
        scored=replace(old.scored, targets=tuple(targets[old.usage != IGNORED].tolist())),
    )


def _locked(fault: str) -> Conflict:
    return Conflict("solution_fixed", f"{LOCKED} This one {fault}.", item="file")
