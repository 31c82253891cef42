"""Who made the forecasts in a host's file. An e-mail address never becomes a public name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count
from operator import itemgetter

from competitions import limits
from competitions.shapes import INVISIBLE, BadValue, folded

from .problems import CONTROL, listed
from .table import Table, column_name

ASKING = r"(?:what_is_|what's_)?(?:your_)?"
NAME = re.compile(ASKING + r"(?:entrant|(?:full_|display_|team_|user_?|nick)?name)[?:*]?")
NAME_PART = re.compile(ASKING + r"(?:(?:first|given|last|family)_?|sur)name[?:*]?")
EMAIL = re.compile(ASKING + r"e_?mail(?:_?address)?[?:*]?")
ADDRESS = re.compile(r'[^\s@<>(),;:"]+@[\w-]+(?:\.[\w-]+)*')  # A mistyped one gives as much away.
LONGEST_ADDRESS = 254
NOBODY = ("", "anonymous")  # Microsoft Forms gives the second as everyone's address.


def names_entrant(heading: str) -> bool:
    name = column_name(heading)
    return name == "forecaster" or any(pattern.fullmatch(name) for pattern in (NAME, NAME_PART, EMAIL))


@dataclass
class Entrant:
    label: str  # as the file has it
    name: str  # empty if the file gives only an address
    email: str


class Entrants:
    """Numbers entrants as they appear: by `forecaster`, else by address, else by name."""

    def __init__(self, table: Table, taken: Collection[int] = ()) -> None:
        """`taken` are the columns that hold forecasts, whatever their headings."""
        free = [(at, column_name(heading)) for at, heading in enumerate(table.header) if at not in taken]
        names, parts, emails = (
            [at for at, name in free if pattern.fullmatch(name)] for pattern in (NAME, NAME_PART, EMAIL)
        )
        forecaster = table.find("forecaster")
        self._by_name = forecaster is not None
        self._names = (names[:1] or parts) if forecaster is None else [forecaster]
        self._emails = emails[:1]
        self.columns = self._names + self._emails
        if not self.columns:
            raise table.report.fatal(table.line, "The header needs a “forecaster” column.")
        self._heading = table.header[self.columns[0]]
        self.found: list[Entrant] = []
        self._report = table.report
        self._cells = itemgetter(*self.columns)
        self._by_cells: dict[object, int] = {}
        self._by_identity: dict[bytes, int] = {}
        self._respelt: dict[str, None] = {}

    def index(self, line: int, cells: list[str]) -> int | None:
        """None if the row names nobody, which is reported."""
        key = self._cells(cells)
        if (index := self._by_cells.get(key)) is None:
            try:
                index = self._by_cells[key] = self._admit(self._read(cells))
            except BadValue as error:
                self._report.add(line, self._heading, error)
                return None
            if index >= limits.ENTRANTS:
                raise self._report.fatal(line, f"A tournament can have at most {limits.ENTRANTS:,} entrants.")
        return index

    def public_names(self) -> list[str]:
        """One for each entrant, no two alike. Whoever comes first keeps a name that is shared."""
        taken = {_identity(entrant.name) for entrant in self.found}
        given = {b""}
        numbers: defaultdict[bytes, Iterator[int]] = defaultdict(lambda: count(1))
        names = []
        for entrant in self.found:
            name = entrant.name
            if _identity(name) in given:
                stem = name[: limits.NAME_LENGTH - 10]
                choices = (f"{stem} ({n + 1})" if stem else f"Entrant {n}" for n in numbers[_identity(stem)])
                name = next(choice for choice in choices if _identity(choice) not in taken)
            given.add(_identity(name))
            names.append(name)
        return names

    def labels(self) -> list[str]:
        uses = Counter(entrant.label for entrant in self.found)
        return [
            f"{entrant.label} <{entrant.email}>"
            if uses[entrant.label] > 1 and entrant.email
            else entrant.label
            for entrant in self.found
        ]

    def note_doubts(self) -> None:
        if self._respelt:
            self._report.note(f"One entrant each, though spelt in several ways: {listed([*self._respelt])}.")
        uses = Counter(folded(entrant.label) for entrant in self.found)
        if alike := [entrant.label for entrant in self.found if uses[folded(entrant.label)] > 1]:
            self._report.note(f"Different entrants, though their names are alike: {listed(alike)}.")

    def _read(self, cells: list[str]) -> Entrant:
        written = " ".join(cells[at] for at in self._names).strip()
        email = "".join(cells[at] for at in self._emails)
        if max(len(written), len(email)) > LONGEST_ADDRESS:
            raise BadValue(f"This is too long for a name (at most {limits.NAME_LENGTH}) or an address.")
        name = _tidy(written)
        if not name and _tidy(email).casefold() in NOBODY:
            raise BadValue("The entrant is missing.")
        address = ADDRESS.search(_tidy(email)) or ADDRESS.search(name)
        if ADDRESS.search(name):
            name = _tidy(ADDRESS.sub("", name).strip(" <>(),;:\"'"))
        if len(name) > limits.NAME_LENGTH:
            raise BadValue(f"A name can have at most {limits.NAME_LENGTH} characters.")
        return Entrant(written or email, name, address[0] if address else "")

    def _admit(self, entrant: Entrant) -> int:
        # People type their own names differently each time; `forecaster` is an identifier.
        identity = _identity(entrant.label if self._by_name else folded(entrant.email or entrant.label))
        index = self._by_identity.setdefault(identity, len(self.found))
        if index == len(self.found):
            self.found.append(entrant)
        known = self.found[index]
        known.name, known.email = known.name or entrant.name, known.email or entrant.email
        if known.label != entrant.label:
            self._respelt[known.label] = None
        return index


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", CONTROL.sub(" ", INVISIBLE.sub("", name))).split())


def _identity(name: str) -> bytes:
    """Ignores the case of A to Z alone, as SQLite does, so no two entrants of a site merge in its export."""
    return _tidy(name).encode().lower()
