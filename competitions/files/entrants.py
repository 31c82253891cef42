"""Who made the forecasts in a host's file. An e-mail address never becomes a public name."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count
from operator import itemgetter

from competitions import limits
from competitions.shapes import BadValue

from .problems import listed
from .table import Table, column_name, folded

ASKING = r"(?:what_is_|what's_)?(?:your_)?"
NAME = re.compile(ASKING + r"(?:entrant|(?:full_|display_|team_|user_?|nick)?name)[?:*]?")
NAME_PART = re.compile(ASKING + r"(?:(?:first|given|last|family)_?|sur)name[?:*]?")
EMAIL = re.compile(ASKING + r"e_?mail(?:_?address)?[?:*]?")
ADDRESS = re.compile(r"[^\s@<>(),;:]+@(?:[\w-]+\.)+[^\W\d_]{2,}[\w-]*")
LONGEST_ADDRESS = 254
SUMMARY_ROWS = {"total", "sum", "average", "mean", "median"}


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
        self._names = (
            [forecaster] if forecaster is not None else parts if len(parts) > 1 else names[:1] or parts
        )
        self._emails = emails[:1]
        self.columns = self._names + self._emails
        if not self.columns:
            raise table.report.fatal(table.line, "The header needs a “forecaster” column.")
        self.heading = table.header[self.columns[0]]
        self.found: list[Entrant] = []
        self._report = table.report
        self._cells = itemgetter(*self.columns)
        self._by_cells: dict[object, int] = {}
        self._by_identity: dict[str, int] = {}
        self._respelt: dict[str, None] = {}

    def index(self, line: int, cells: list[str]) -> int:
        key = self._cells(cells)
        if (index := self._by_cells.get(key)) is None:
            index = self._by_cells[key] = self._admit(self._read(cells))
            if index >= limits.ENTRANTS:
                raise self._report.fatal(line, f"A tournament can have at most {limits.ENTRANTS:,} entrants.")
        return index

    def public_names(self) -> list[str]:
        """One for each entrant, no two alike. Whoever comes first keeps a name that is shared."""
        taken = {folded(entrant.name) for entrant in self.found}
        given = {""}
        numbers = count(1)
        names = []
        for entrant in self.found:
            name = entrant.name
            if folded(name) in given:
                stem = name[: limits.NAME_LENGTH - 10]
                choices = (f"{stem} ({n + 1})" if stem else f"Entrant {n}" for n in numbers)
                name = next(choice for choice in choices if folded(choice) not in taken)
            given.add(folded(name))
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
            self._report.note(
                f"Taken as one entrant, though spelt in several ways: {listed([*self._respelt])}."
            )
        if summaries := [entrant.label for entrant in self.found if folded(entrant.label) in SUMMARY_ROWS]:
            self._report.note(f"Counted as an entrant: {listed(summaries)}. If it is a summary, remove it.")

    def _read(self, cells: list[str]) -> Entrant:
        written = " ".join(cells[at] for at in self._names).strip()
        email = "".join(cells[at] for at in self._emails)
        if not folded(written or email):
            raise BadValue("The entrant is missing.")
        if max(len(written), len(email)) > LONGEST_ADDRESS:
            raise BadValue(f"This is too long for a name (at most {limits.NAME_LENGTH}) or an address.")
        name = written
        if address := ADDRESS.search(written):
            name, email = ADDRESS.sub("", written).strip(" <>(),;:\"'"), email or address[0]
        if len(name) > limits.NAME_LENGTH:
            raise BadValue(f"A name can have at most {limits.NAME_LENGTH} characters.")
        return Entrant(written or email, name, email)

    def _admit(self, entrant: Entrant) -> int:
        # What is typed for an address is often not one: two people who both put “none” are two people.
        is_address = ADDRESS.fullmatch(entrant.email)
        identity = entrant.email if is_address and not self._by_name else entrant.label
        entrant.email = entrant.email if is_address else ""
        index = self._by_identity.setdefault(folded(identity), len(self.found))
        if index == len(self.found):
            self.found.append(entrant)
        known = self.found[index]
        known.name, known.email = known.name or entrant.name, known.email or entrant.email
        if known.label != entrant.label:
            self._respelt[known.label] = None
        return index
