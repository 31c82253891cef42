"""Rows that share a typed name. Reading a second person's rows as updates would lose the first one's."""

from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

from competitions.tables.problems import Unclear, quoted

from .cells import Cells, Target
from .entrants import Entrants

Group = list[int]  # places in `Cells.matrix`


def ask_about_namesakes(cells: Cells, entrants: Entrants) -> None:
    """Refuse the file if one name has two different answers to a question, and ask if that is one person."""
    report, targets, asked = cells.table.report, list(cells.targets), False
    matrix = cells.matrix()
    for entrant, places in _by_typed_name(cells, entrants).items():
        if lines := _first_conflict(matrix[places], targets):
            cause = (
                f"{quoted(entrants.found[entrant].label)} has other answers on line {lines[0]}. Say "
                "whether rows with one name are one person's updates or different people, or give two people "
                "different names."
            )
            report.add(lines[1], "", Unclear(cause, "same_name"))
            asked = True
    if asked:  # Going on would report each of these rows again, as an update with no time.
        report.raise_problems()


def part_namesakes(cells: Cells, entrants: Entrants) -> None:
    """Split the rows that share a name in a long file into people.

    The file is refused if it does not show whose each row is.
    """
    matrix, targets, report = cells.matrix(), list(cells.targets), cells.table.report
    for entrant, places in _by_typed_name(cells, entrants).items():
        if not (lines := _first_conflict(matrix[places], targets)):
            continue
        people = _people(matrix, places, targets)
        for group in people[1:]:
            matrix[group, Cells.ENTRANT] = entrants.add_namesake(entrant)
        if not people:
            label = quoted(entrants.found[entrant].label)
            cause = f"Nothing shows which of the rows of {label} belong together. Give each person a name."
            report.add(lines[1], "", cause)
    report.raise_problems()


def _by_typed_name(cells: Cells, entrants: Entrants) -> dict[int, Group]:
    column, groups = cells.matrix()[:, Cells.ENTRANT], defaultdict(list)
    places = np.flatnonzero(np.array([each.typed for each in entrants.found], dtype=bool)[column])
    for place, entrant in zip(places.tolist(), column[places].tolist(), strict=True):
        groups[entrant].append(place)
    return groups


def _first_conflict(own: NDArray[np.int32], targets: list[Target]) -> tuple[int, int] | None:
    """The lines of two answers to one question that differ."""
    answers: dict[tuple[int, int], tuple[int, set[tuple[int, int]]]] = {}  # by question and time
    firsts: dict[tuple[int, int], tuple[int, int]] = {}  # by target and time
    for line, _, target, number, time in own.tolist():
        first_line, first_number = firsts.setdefault((target, time), (line, number))
        if number != first_number and targets[target].level is None:  # a quantile can have several values
            return first_line, line
        answers.setdefault((targets[target].question, time), (line, set()))[1].add((target, number))
    earliest: dict[int, tuple[int, set[tuple[int, int]]]] = {}
    for (question, _), (line, answer) in answers.items():
        first_line, first = earliest.setdefault(question, (line, answer))
        if answer != first:
            return first_line, line
    return None


def _people(matrix: NDArray[np.int32], places: Group, all_targets: list[Target]) -> list[Group]:
    """One name's cells, grouped by person, or nothing if that is unclear.

    A person's rows share one time, or else come in a block that answers what the other blocks do.
    """
    targets, times = (matrix[places, part].tolist() for part in (Cells.TARGET, Cells.TIME))
    by_time = defaultdict(list)
    for place, time in zip(places, times, strict=True):
        by_time[time].append(place)
    questions = [all_targets[target].question for target in targets]
    most = max(Counter(question for question, _ in set(zip(questions, times, strict=True))).values())
    if len(by_time) == most and len(set(zip(targets, times, strict=True))) == len(places):
        return list(by_time.values())
    size = len(set(targets))
    starts = range(0, len(places), size)
    if size < len(places) and all(len(set(targets[start : start + size])) == size for start in starts):
        return [places[start : start + size] for start in starts]
    return []
