"""The host's solution. Entrants may know its ids and its kind of target, and nothing else."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from uuid import UUID

import numpy as np

from scoring import registry
from scoring.grid import MISSED
from scoring.kinds import Shape
from scoring.kinds.text import BadValue

from .. import limits
from ..errors import Conflict, Fault, Invalid
from ..files import FileError, ReadOptions, Source
from ..files.test_sets import IGNORED, PRIVATE, SolutionFile, read_solution, solution_file
from ..models import Solution, Submission, Tournament, User
from ..models.boards import INTEGERS
from ..people.hosting import host_action
from ..questions.writing import check_kinds
from ..room import require_room
from ..runs.lifecycle import queue_scoring
from ..shapes import check_shape, read_shape, shape_columns, shape_of
from .deadline import note_deadline, require_test_set

NUMBER_BYTES = len(",0.123456")


@lru_cache(maxsize=4)
def load_solution(solution_id: UUID) -> SolutionFile:
    stored = Solution.objects.get(pk=solution_id)
    usage, targets = np.frombuffer(stored.usage, np.uint8), np.frombuffer(stored.targets, INTEGERS).tolist()
    return solution_file(stored.headings, stored.ids, usage, shape_of(**stored.shape), targets)


def solution_of(tournament: Tournament) -> SolutionFile:
    require_test_set(tournament)
    if tournament.solution_id is None:
        raise Conflict("no_solution", "The hosts have not set up this test set yet.")
    return load_solution(tournament.solution_id)


def has_submissions(tournament: Tournament) -> bool:
    return tournament.is_test_set and Submission.objects.filter(entrant__tournament=tournament).exists()


def row_counts(solution: SolutionFile) -> dict[str, int]:
    """For hosts alone."""
    rows = solution.scored.rows
    return {
        "public": len(rows["public"]),
        "private": len(rows["private"]),
        "blank": len(solution.scored.ids) - len(rows["all"]),
        "ignored": len(solution.ids) - len(solution.scored.ids),
    }


@contextmanager
def as_refusal() -> Iterator[None]:
    try:
        yield
    except FileError as error:
        faults = [
            Fault(f"line {each.line}" if each.line else "file", "bad_file", str(each))
            for each in sorted(error.problems, key=lambda each: each.line or 0)
        ]
        more = f" The file has {error.total:,} problems in all." * (error.total > 1)
        raise Invalid("bad_file", f"{faults[0].message}{more} Nothing was saved.", faults=faults) from None


def stated_shape(options: str, lower: str, upper: str) -> Shape | None:
    """From what a host typed: classes, separated by | or line breaks, or a range."""
    classes = [each.strip() for each in re.split(r"[|\n]", options)] if options else []
    try:
        shape = read_shape(options=classes, lower=lower, upper=upper)
        check_shape(shape)
    except BadValue as error:
        raise Invalid("bad_shape", str(error), item="options" if options else "lower") from None
    return shape if options or lower or upper else None


def put_solution(
    tournament: Tournament, source: Source, *, host: User, shape: Shape | None = None, options: ReadOptions
) -> SolutionFile:
    """Once anyone has submitted, only private targets can change."""
    require_test_set(tournament)
    if shape is None and has_submissions(tournament):
        shape = solution_of(tournament).scored.shape
    with as_refusal():
        new = read_solution(source, shape, options)
    _require_submittable(new)
    note_deadline(tournament)
    with host_action(tournament, by=host, action="set solution") as entry:
        changed = {}
        if has_submissions(tournament):
            new, count = _with_new_targets(tournament, new)
            changed = {"targets_changed": count}
        check_scorable(tournament, new.scored.shape)
        tournament.solution = Solution.objects.create(
            tournament=tournament,
            shape=shape_columns(new.scored.shape),
            headings=new.headings,
            ids=new.ids,
            usage=new.usage.tobytes(),
            targets=new.scored.target_array.astype(INTEGERS).tobytes(),
            cells=new.scored.cells,
        )
        tournament.save(update_fields=["solution"])
        require_room(tournament)
        entry.details = row_counts(new) | changed
        if tournament.deadline_passed:
            queue_scoring(tournament, public=False)
    return new


def check_scorable(tournament: Tournament, shape: Shape) -> None:
    check_kinds(tournament, {shape.kind})
    mechanism = registry.get(tournament.mechanism)
    if not (mechanism.rests_on_losses or shape.least_chance):
        message = f"{mechanism.title} cannot score numeric targets. Choose another mechanism in the settings."
        raise Invalid("unsupported_kind", message, item="mechanism")


def _require_submittable(solution: SolutionFile) -> None:
    numbers = len(solution.ids) * (solution.scored.shape.width * NUMBER_BYTES + 2)
    if len("".join(solution.ids).encode()) + numbers > limits.UPLOAD_BYTES:
        megabytes = limits.UPLOAD_BYTES // limits.MEGABYTE
        message = f"A submission would be over {megabytes} MB. Use fewer rows or classes, or shorter ids."
        raise Invalid("too_large", message, item="file")


def _with_new_targets(tournament: Tournament, new: SolutionFile) -> tuple[SolutionFile, int]:
    """The stored solution with these private targets, and how many of them differ."""
    old = solution_of(tournament)
    fixed = "Entrants have submitted, so only private targets can change. This file has other {}."
    if new.scored.shape != old.scored.shape or list(new.ids) != list(old.ids):
        raise Conflict("solution_fixed", fixed.format("ids, classes or bounds"), item="file")
    # Kaggle's files mark a game that was never played as ignored.
    if ((new.usage != old.usage) & ~((old.usage == PRIVATE) & (new.usage == IGNORED))).any():
        raise Conflict("solution_fixed", fixed.format("usages"), item="file")
    every = np.full(len(new.ids), MISSED)
    every[new.usage != IGNORED] = new.scored.target_array
    before, after = old.scored.target_array, every[old.usage != IGNORED]
    if (after != before)[old.scored.rows["public"]].any():
        raise Conflict("solution_fixed", fixed.format("public targets"), item="file")
    if not tournament.deadline_passed and ((before == MISSED) & (after != MISSED)).any():
        message = "A blank target can be filled in only after the deadline, since entrants may know it too."
        raise Conflict("deadline_ahead", message, item="file")
    scored = replace(old.scored, targets=tuple(after.tolist()))
    return replace(old, scored=scored), int((after != before).sum())
