"""Forecasts in a folder or zip, with one file for each entrant. Each file is read by itself."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import TypeVar

import numpy as np

from competitions.tables.folders import NOT_ENTRANTS, Folder, open_folder, stem
from competitions.tables.header import Progress
from competitions.tables.problems import LISTED, MOST_PROBLEMS, FileError, Report, listed, quoted
from competitions.tables.source import Readable, Source, load
from competitions.tables.table import Table
from competitions.tables.texts import texts_of

from .entrants import Entrants, named_entrants
from .history import History, in_order, starts_of
from .questions import QuestionSpec

File = TypeVar("File")
T = TypeVar("T")


def find_files(
    forecasts: Readable, questions: Source | None, report: Report
) -> tuple[list[str], list[Source], Source | None]:
    """The files' owners, the files, and the questions, which may lie among them. One file has no owner."""
    folder = open_folder(forecasts)
    if not isinstance(folder, Folder):
        return [], [load(folder)], questions
    own, others = [], folder.left_out
    for owner, file in folder.files:
        given = questions is not None and file.data == questions.data
        if not (given or stem(file.name).casefold() in NOT_ENTRANTS):
            own.append((owner, file))
        elif questions is None and stem(file.name).casefold() == "questions":
            questions = file
            report.note(f"The questions were read from {quoted(PurePath(file.name).name)}.")
        elif not given:
            others.append(PurePath(file.name).name)
    if not own:
        raise report.fatal(None, "This holds no CSV or XLSX files of forecasts.")
    if others:
        report.note(f"Left out, as not forecasts: {listed(others)}.")
    return [owner for owner, _ in own] if own[1:] else [], [file for _, file in own], questions


def for_each_file(
    read: Callable[[File], T], files: Sequence[File], progress: Progress = lambda share: None
) -> list[T]:
    """If any are refused, the error lists the problems of them all."""
    results, errors = [], []
    for count, file in enumerate(files, 1):
        try:
            results.append(read(file))
        except FileError as error:
            errors.append(error)
            if sum(each.total for each in errors) >= MOST_PROBLEMS:
                break
        progress(count / len(files))
    if errors:
        problems = [problem for error in errors for problem in error.problems][:LISTED]
        raise FileError(
            problems, sum(each.total for each in errors), set().union(*(each.needs for each in errors))
        )
    return results


def merge_files(
    owners: list[str], tables: list[Table], parts: list[History], specs: list[QuestionSpec]
) -> tuple[History, Entrants]:
    codes, entrants, causes = named_entrants(texts_of(owners))
    for place, cause in causes.items():
        raise tables[place].report.fatal(None, f"This file's name is its entrant's. {cause}")
    sizes = list(map(len, parts))
    history = replace(History.joined(parts), entrant=codes.repeat(sizes))
    if len(entrants) == len(owners):
        return history, entrants
    files = np.arange(len(parts)).repeat(sizes)
    if (order := in_order(history.entrant, history.question, history.made_at)) is not None:
        history, files = history.take(order), files[order]
    for first, second in history.unordered():
        key, other = specs[history.question[first]].key, tables[files[first]].report.file
        clash = (
            f"{other} has a different forecast on {quoted(key)}, and no time tells which is later. "
            f"Both files are taken for those of {quoted(entrants.label(history.entrant[first]))}."
        )
        raise tables[files[second]].report.fatal(None, clash)
    return history.take(
        np.flatnonzero(starts_of(history.entrant, history.question, history.made_at))
    ), entrants


def share_notes(report: Report, tables: list[Table]) -> None:
    """Pass on the files' notes. One that several have is given once."""
    files = defaultdict(list)
    for table in tables:
        for note in table.report.notes:
            files[note.text, note.need].append((table.report.file, note))
    for (text, need), own in files.items():
        if own[1:]:
            which = (
                "every file"
                if len(own) == len(tables)
                else listed([PurePath(file).name for file, _ in own], 3)
            )
            report.note(f"In {which}: {text}", need)
        else:
            report.notes.append(own[0][1])
