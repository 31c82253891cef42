"""The host's solution. Entrants may know its ids and its kind of target, and nothing else."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from uuid import UUID

import numpy as np
from django.utils import timezone

from competitions.core import limits
from competitions.core.costly_work import COMPUTING
from competitions.core.errors import Conflict, Fault, Invalid
from competitions.core.options_and_ranges import check_shape, read_shape, shape_columns, shape_of
from competitions.jobs.runs import queue_scoring
from competitions.models import Solution, Submission, Tournament, User
from competitions.models.boards import FLOATS, INTEGERS
from competitions.models.test_sets import installed_metric
from competitions.people.host_actions import host_action
from competitions.tables.problems import FileError, listed
from competitions.tables.source import ReadOptions, Source
from competitions.tournaments.settings import require_supported_kinds
from scoring import limits as bundle_limits
from scoring import registry
from scoring.kinds import Shape
from scoring.kinds.text import BadValue
from scoring.metrics import BRIER

from ..capacity import require_capacity
from .deadline import note_deadline
from .files.sizes import full_bytes
from .files.solution import IGNORED, PRIVATE, PUBLIC, USAGE_NAMES, SolutionFile, read_solution, solution_file
from .layout import same_layout
from .rescoring import public_losses, rescore
from .secrecy import check_other_files, search_small_files
from .solution_changes import SolutionChange, merged

EXAMPLES = 3
NAMED_CLASSES = 20


@lru_cache(maxsize=4)
def load_solution(solution_id: UUID) -> SolutionFile:
    stored = Solution.objects.get(pk=solution_id)
    usage, shape = np.frombuffer(stored.usage, np.uint8), shape_of(**stored.shape)
    targets = np.frombuffer(stored.targets, INTEGERS if stored.metric == BRIER else FLOATS)
    return solution_file(
        stored.headings, stored.ids, usage, shape, targets, installed_metric(stored.metric).name
    )


def solution_of(tournament: Tournament) -> SolutionFile:
    if tournament.test_set.solution_id is None:
        raise Conflict("no_solution", "The hosts have not set up this test set yet.")
    return load_solution(tournament.test_set.solution_id)


def has_solution(tournament: Tournament) -> bool:
    return tournament.test_set.solution_id is not None


def solution_to_guard(tournament: Tournament) -> SolutionFile | None:
    """The solution whose private targets no data file may hold, if there is one yet."""
    return _less_released(tournament, solution_of(tournament)) if has_solution(tournament) else None


def _less_released(tournament: Tournament, solution: SolutionFile) -> SolutionFile:
    """The solution with its released rows counted as public, since entrants have those."""
    if not (released := tournament.test_set.released_id):
        return solution
    usage = solution.usage.copy()
    usage[np.flatnonzero(usage != IGNORED)[load_solution(released).scored.known]] = PUBLIC
    return replace(solution, usage=usage)


def has_submissions(tournament: Tournament) -> bool:
    return Submission.with_late.filter(entrant__tournament=tournament).exists()


def is_locked(tournament: Tournament) -> bool:
    """Whether the solution is locked, so that only its targets can still change."""
    return has_solution(tournament) and (tournament.is_past_deadline or has_submissions(tournament))


def example_rows(solution: SolutionFile) -> list[tuple[str, str, str]]:
    """For hosts to check: the id, target and usage of a few rows of each usage that is scored."""
    return [
        (solution.ids[place], solution.target_text(place), USAGE_NAMES[usage])
        for usage in (PUBLIC, PRIVATE)
        for place in np.flatnonzero(solution.usage == usage)[:EXAMPLES].tolist()
    ]


def targets_text(solution: SolutionFile) -> str:
    """The kind of target, as entrants may know it."""
    shape, metric = solution.shape, solution.scored.metric
    if metric.name == BRIER:
        return shape.summary
    if shape.has_range:
        kind = "Numbers"
    elif shape.kind == "binary":
        no, yes = shape.options or ("0", "1")
        kind = f"“{yes}” for Yes, and “{no}” for No"
    elif metric.gives == "grades" and len(shape.options) > NAMED_CLASSES:
        kind = f"Grades from “{shape.options[0]}” to “{shape.options[-1]}”"
    else:
        noun = "grades, lowest first" if metric.gives == "grades" else "classes"
        kind = f"{len(shape.options):,} {noun}: {listed(shape.options, NAMED_CLASSES)}"
    columns = f", in each of {listed(solution.headings[1:], NAMED_CLASSES)}"
    return kind + columns * solution.has_several_targets


def row_counts(solution: SolutionFile) -> dict[str, int]:
    """How many rows are public, private, blank and ignored. Only hosts may see these."""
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
        more = f" The file has {error.at_least}{error.total:,} problems in all." * (error.total > 1)
        raise Invalid("bad_file", f"{faults[0].message}{more} Nothing was saved.", faults=faults) from None


def stated_shape(options: str, lower: str, upper: str, metric: str = BRIER) -> Shape | None:
    """The shape that a host typed, if any: classes, separated by | or line breaks, or a range."""
    classes = [each.strip() for each in re.split(r"[|\n]", options)] if options else []
    try:
        shape = read_shape(options=classes, lower=lower, upper=upper)
        if metric == BRIER:  # `read_solution` checks what the others take
            check_shape(shape)
    except BadValue as error:
        raise Invalid("bad_shape", str(error), item="options" if options else "lower") from None
    return shape if options or lower or upper else None


def check_scorable(tournament: Tournament, solution: SolutionFile) -> None:
    """Refuse a solution under `brier` that the mechanism cannot score. The other metrics need none."""
    if solution.scored.metric.name != BRIER:
        return
    require_supported_kinds(tournament, {solution.shape.kind})
    mechanism = registry.get(tournament.mechanism)
    if not (mechanism.rests_on_losses or solution.shape.least_chance):
        message = f"{mechanism.title} cannot score numeric targets. Choose another mechanism in the settings."
        raise Invalid("unsupported_kind", message, item="mechanism")


def put_solution(
    tournament: Tournament,
    source: Source,
    *,
    host: User,
    shape: Shape | None = None,
    options: ReadOptions,
    yes: str = "",
) -> SolutionFile:
    change = plan_upload(tournament, source, shape, options, yes)
    save_change(tournament, change, host=host)
    return change.new


def plan_upload(
    tournament: Tournament, source: Source, shape: Shape | None, options: ReadOptions, yes: str = ""
) -> SolutionChange:
    """`shape` and `yes` are what the host stated: the kind of target, and which of two classes is Yes."""
    old = solution_of(tournament) if is_locked(tournament) else None
    shape, headings = (shape or old.shape, old.headings) if old else (shape, ())
    with as_refusal():
        file = read_solution(source, shape, options, headings, tournament.test_set.metric, yes)
    return plan_change(tournament, file, options)


def plan_change(tournament: Tournament, file: SolutionFile, options: ReadOptions) -> SolutionChange:
    note_deadline(tournament)
    rests_on = _state(tournament)
    old = solution_of(tournament) if rests_on[1] else None
    new = merged(tournament, old, file, "target" in dict(options.columns)) if old else _whole(file)
    check_scorable(tournament, new)
    change = SolutionChange(
        new, old, rests_on, search_small_files(tournament, _less_released(tournament, new))
    )
    if change.counts["public_corrected"]:
        with COMPUTING.admit(insisting=True):
            change.losses.update(public_losses(tournament, new.scored))
    return change


def save_change(tournament: Tournament, change: SolutionChange, *, host: User) -> None:
    new, counts = change.new, change.counts
    with host_action(tournament, by=host, action="set solution") as entry:
        if _state(tournament) != change.rests_on or new.scored.metric.name != tournament.test_set.metric:
            raise Conflict("solution_changed", "The test set has just changed. Send the file again.")
        check_scorable(tournament, new)
        if change.old and not change.places.size:
            entry.action = ""
            return
        if released := tournament.test_set.released_id:
            _require_none_withdrawn(load_solution(released), new)
        if tournament.baselines.exists() and not same_layout(solution_of(tournament), new):
            message = "The baselines do not fit this solution. Delete them, and then upload it again."
            raise Conflict("has_baselines", message)
        tournament.test_set.solution = Solution.objects.create(
            tournament=tournament,
            metric=new.scored.metric.name,
            shape=shape_columns(new.shape),
            headings=new.headings,
            ids=new.ids,
            usage=new.usage.tobytes(),
            targets=new.targets[new.usage != IGNORED].astype(new.scored.dtype).tobytes(),
            cells=new.scored.cells,
        )
        tournament.test_set.started_at = tournament.test_set.started_at or timezone.now()
        tournament.test_set.targets_filled_in |= bool(counts["filled_in"])
        tournament.test_set.save(update_fields=["solution", "started_at", "targets_filled_in"])
        require_capacity(tournament)
        check_other_files(tournament, change.searched)
        entry.details = row_counts(new) | {name: count for name, count in counts.items() if count}
        if corrected := counts["public_corrected"]:
            entry.action = "correct public targets"
            rescore(tournament, new.scored, change.losses, corrected)
        if corrected or tournament.test_set.deadline_passed:
            queue_scoring(tournament, public=bool(corrected))


def _require_none_withdrawn(released: SolutionFile, new: SolutionFile) -> None:
    if lost := np.flatnonzero(released.scored.known & ~new.scored.known).tolist():
        ids = listed([new.scored.ids[row] for row in lost], 5)
        message = f"A released target can be corrected, but not withdrawn. This file marks {ids} as Ignored."
        raise Conflict("released", message, item="file")


def _state(tournament: Tournament) -> tuple[UUID | None, bool]:
    return tournament.test_set.solution_id, is_locked(tournament)


def _whole(file: SolutionFile) -> SolutionFile:
    if full_bytes(file) > limits.TEST_SET_FILE_BYTES:
        megabytes = limits.TEST_SET_FILE_BYTES // limits.MEGABYTE
        message = f"A submission would be over {megabytes} MB. Use fewer rows or classes, or shorter ids."
        raise Invalid("too_large", message, item="file")
    # Under brier, every mechanism scores all of the finals as one sheet.
    most = bundle_limits.ROWS if file.scored.metric.name == BRIER else bundle_limits.SUBMISSION_CELLS
    if file.scored.cells > most:
        message = (
            f"A submission would have {file.scored.cells:,} numbers in its public and private rows, and can "
            f"have {most:,} under this metric. Use fewer rows, classes or target columns."
        )
        raise Invalid("too_large", message, item="file")
    return file
