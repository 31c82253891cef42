"""What a new file changes in a solution."""

from dataclasses import dataclass, field, replace
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from competitions.core.errors import Conflict, Invalid
from competitions.models import Tournament
from competitions.tables.problems import listed
from scoring import errors
from scoring.metric_solution import MetricSolution

from .files.solution import IGNORED, PRIVATE, PUBLIC, SolutionFile, solution_file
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
        return np.flatnonzero(differ(self.old or self.new, self.new))

    @property
    def counts(self) -> dict[str, int]:
        places = self.places
        before, after = _known(self.old or self.new)[places], _known(self.new)[places]
        private = self.new.usage[places] == PRIVATE
        kinds = {
            "public_corrected": ~private,
            "private_corrected": private & before & after,
            "filled_in": ~before,
            "withdrawn": ~after,
        }
        return {name: int(rows.sum()) for name, rows in kinds.items()}


def merged(tournament: Tournament, old: SolutionFile, file: SolutionFile, target_named: bool) -> SolutionFile:
    """The stored solution, with each target that the file gives."""
    if file.shape != old.shape:
        raise _locked("has other classes or bounds")
    if file.targets.shape[1:] != old.targets.shape[1:]:
        raise _locked("has another number of target columns")
    if file.ids != old.ids:
        lacking, added = set(old.ids) - set(file.ids), set(file.ids) - set(old.ids)
        raise _locked(f"{'lacks' if lacking else 'adds'} {listed(sorted(lacking or added), 5)}")
    # Kaggle's files mark a game that was never played as ignored.
    withdrawn = (old.usage == PRIVATE) & (file.usage == IGNORED)
    if moved := np.flatnonzero((file.usage != old.usage) & ~withdrawn).tolist():
        raise _locked(f"has another usage for {listed([old.ids[place] for place in moved], 5)}")
    if not tournament.test_set.deadline_passed and (_known(file) & ~_known(old)).any():
        message = "A blank target can be filled in only after the deadline, since entrants may know it too."
        raise Conflict("deadline_ahead", message, item="file")
    targets, given = old.targets.copy(), _known(file) | withdrawn
    targets[given] = file.targets[given]
    kept = targets[old.usage != IGNORED]
    new = solution_file(old.headings, old.ids, old.usage, old.shape, kept, old.scored.metric.name)
    if isinstance(new.scored, MetricSolution):
        try:
            new.scored.check()
        except errors.Invalid as error:
            raise Invalid("bad_file", f"{error} Nothing was saved.", item="file") from None
    # Entrants' programs use the headings, so those change only if the wrong column was being scored.
    rename = target_named and differ(old, new)[old.usage == PUBLIC].any()
    return replace(new, headings=[old.headings[0], *file.headings[1:]]) if rename else new


def _known(file: SolutionFile) -> NDArray[np.bool_]:
    """Whether each row has its target. An ignored one has none."""
    known = np.zeros(len(file.ids), bool)
    known[file.usage != IGNORED] = file.scored.known
    return known


def differ(old: SolutionFile, new: SolutionFile) -> NDArray[np.bool_]:
    """Whether each row's target differs."""
    unequal = (old.targets != new.targets).reshape(len(old.ids), -1).any(1)
    return unequal & (_known(old) | _known(new))  # a blank may be NaN, which equals nothing


def _locked(fault: str) -> Conflict:
    return Conflict("solution_fixed", f"{LOCKED} This one {fault}.", item="file")
