"""What went wrong in a file, and what is worth knowing about how it was read."""

import re
from bisect import insort
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

LISTED = 50
MOST_PROBLEMS = 1_000  # Reading stops there, so that a large file which is all wrong is refused quickly.
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text that cannot move a terminal's cursor, or reverse what follows it."""
    return CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def quoted(text: str) -> str:
    return f"“{text}”" if len(text) <= 60 else f"“{text[:59]}…”"


def listed(texts: Sequence[str], most: int = 10) -> str:
    shown = ", ".join(map(quoted, texts[:most]))
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass(frozen=True)
class Problem:
    file: str
    line: int | None  # None when it concerns the whole file
    column: str
    cause: str

    def __str__(self) -> str:
        place = [
            self.file,
            self.line and f"line {self.line}",
            self.column and f"column {quoted(self.column)}",
        ]
        return printable(f"{', '.join(part for part in place if part)}: {self.cause}")


class FileError(ValueError):
    """A refused file. `needs` names the `ReadOptions` fields that would settle some of its problems."""

    def __init__(self, problems: list[Problem], total: int = 0, needs: Iterable[str] = ()) -> None:
        super().__init__(problems)
        self.problems = problems
        self.total = total or len(problems)
        self.needs = set(needs)

    @property
    def in_one_file(self) -> bool:
        return len({problem.file for problem in self.problems}) == 1

    @property
    def at_least(self) -> str:
        """What to say before `total`."""
        return "at least " if self.total >= MOST_PROBLEMS else ""

    def __str__(self) -> str:
        unlisted = self.total - len(self.problems)
        rest = [f"… and {self.at_least}{counted(unlisted, 'more problem')}."] if unlisted else []
        return "\n".join([*map(str, self.problems), *rest])


class Unclear(ValueError):
    """A value with two readings. `need` is the `ReadOptions` field that chooses between them."""

    def __init__(self, cause: str, need: str) -> None:
        super().__init__(cause)
        self.need = need


class Note(str):
    """A remark on how a file was read. `need` is the `ReadOptions` field that overrules what was assumed."""

    need = ""
    text = ""  # without the file's name


class Report:
    """Gathers one file's problems and notes, so that a single attempt shows them all."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.notes: list[Note] = []
        self._problems: list[Problem] = []
        self.total = 0
        self._needs: set[str] = set()

    def note(self, text: str, need: str = "") -> None:
        note = Note(printable(f"{self.file}: {text}"))
        note.need, note.text = need, text
        self.notes.append(note)
        if need:  # A wrong assumption may be the cause of any problem.
            self._needs.add(need)

    def add(self, line: int | None, column: str, cause: str | ValueError) -> None:
        self.total += 1
        if isinstance(cause, Unclear):
            self._needs.add(cause.need)
        if len(self._problems) < LISTED or (line or 0) < (self._problems[-1].line or 0):
            problem = Problem(self.file, line, column, str(cause))
            insort(self._problems, problem, key=lambda problem: problem.line or 0)
            del self._problems[LISTED:]
        if self.total >= MOST_PROBLEMS:
            self.raise_problems()

    def fatal(self, line: int | None, cause: str | ValueError) -> FileError:
        """The error to raise when reading cannot go on. It lists this cause whatever came before."""
        if isinstance(cause, Unclear):
            self._needs.add(cause.need)
        problems = [*self._problems[: LISTED - 1], Problem(self.file, line, "", str(cause))]
        return FileError(problems, self.total + 1, self._needs)

    def raise_problems(self) -> None:
        if self._problems:
            raise FileError(self._problems, self.total, self._needs)
