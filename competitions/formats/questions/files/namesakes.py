"""Rows that share a typed name. Reading a second person's rows as updates would lose the first one's."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from competitions.tables.problems import Unclear, quoted
from competitions.tables.texts import Mask, combined, factorized

from .cells import Cells, Target
from .entrants import Entrants

Group = list[int]  # places of cells
Own = NDArray[np.int32]  # one name's cells, each as its line, target, number and time


def ask_about_namesakes(cells: Cells, entrants: Entrants, among: Mask | bool = True) -> None:
    """Refuse the file if one name has two different answers to a question, and ask if that is one person."""
    report, asked = cells.table.report, False
    for entrant, _, own in _answering_twice(cells, entrants.typed & among):
        if lines := _first_conflict(own, cells.targets):
            cause = (
                f"{quoted(entrants.label(entrant))} has other answers on line {lines[0]}. Say "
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
    report, namesakes = cells.table.report, list[int]()
    for entrant, places, own in _answering_twice(cells, entrants.typed):
        if not (lines := _first_conflict(own, cells.targets)):
            continue
        people = _people(own, places, cells.targets)
        for group in people[1:]:
            cells.entrant[group] = len(entrants) + len(namesakes)
            namesakes.append(entrant)
        if not people:
            label = quoted(entrants.label(entrant))
            cause = f"Nothing shows which of the rows of {label} belong together. Give each person a name."
            report.add(lines[1], "", cause)
    report.raise_problems()
    entrants.add_namesakes(namesakes)


def _answering_twice(cells: Cells, chosen: Mask) -> Iterator[tuple[int, Group, Own]]:
    """Those of the chosen entrants who may have two answers to one question, with their cells."""
    if not chosen.any():
        return
    places = np.flatnonzero(chosen[cells.entrant])
    entrant, target = cells.entrant[places], cells.target[places]
    number, time = (
        factorized(texts.take(codes[places]))[0]
        for texts, codes in ((cells.numbers, cells.number), (cells.times, cells.time))
    )
    questions, firsts = combined(entrant, cells.of_targets("question")[target])
    answers = combined(entrant, target)[0]
    twice = (time != time[firsts][questions]) | (np.bincount(answers)[answers] > 1)
    groups = defaultdict(list)
    for at in np.flatnonzero(np.isin(entrant, entrant[twice])).tolist():
        groups[int(entrant[at])].append(at)
    for index, own in groups.items():
        yield (
            index,
            places[own].tolist(),
            np.stack([cells.line[places[own]], target[own], number[own], time[own]], 1),
        )


def _first_conflict(own: Own, targets: list[Target]) -> tuple[int, int] | None:
    """The lines of two answers to one question that differ."""
    answers: dict[tuple[int, int], tuple[int, set[tuple[int, int]]]] = {}  # by question and time
    firsts: dict[tuple[int, int], tuple[int, int]] = {}  # by target and time
    for line, target, number, time in own.tolist():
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


def _people(own: Own, places: Group, all_targets: list[Target]) -> list[Group]:
    """One name's cells, grouped by person, or nothing if that is unclear.

    A person's rows share one time, or else come in a block that answers what the other blocks do.
    """
    _, targets, _, times = own.T.tolist()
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
