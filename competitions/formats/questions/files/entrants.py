"""Who made the forecasts in a host's file. An e-mail address never becomes a public name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import chain, count
from operator import itemgetter

from competitions.core import limits
from competitions.core.search import searchable
from competitions.tables.columns import column_name
from competitions.tables.problems import CONTROL, Unclear, listed, quoted
from competitions.tables.table import Table
from scoring.kinds.text import INVISIBLE, BadValue, folded

ASKING = r"(?:what_is_|what's_)?(?:your_|recipient_?)?"
HEADINGS = {
    "username": "user_?name",
    "name": "name",
    "whole name": "entrant|(?:full_|display_|nick)name",
    "given name": "(?:first|given)_?name",
    "family name": "(?:(?:last|family)_?|sur)name",
    "team": "team_name",
    "email": "e_?mail(?:_?address)?",
}
ROLES = {role: re.compile(rf"{ASKING}(?:{words})[?:*]?") for role, words in HEADINGS.items()}
ADDRESS = re.compile(r'[^\s@<>(),;:"]+@[\w-]+(?:\.[\w-]+)*')  # Loose, as a typo reveals as much.
LONGEST_ADDRESS = 254
NOBODY = ("", "anonymous")  # Microsoft Forms gives the second as everyone's address.


def names_entrant(heading: str) -> bool:
    name = column_name(heading)
    return name == "forecaster" or any(pattern.fullmatch(name) for pattern in ROLES.values())


@dataclass
class Entrant:
    label: str  # as the file has it
    name: str  # empty if the file gives only an address
    email: str
    team: str
    typed: bool  # known only by a name that they typed, which someone else may have too


class Entrants:
    """Numbers entrants as they appear: by `forecaster`, else by address, else by name."""

    def __init__(self, table: Table, taken: Collection[int] = ()) -> None:
        """`taken` are the columns that hold forecasts, whatever their headings."""
        free = [(at, column_name(heading)) for at, heading in enumerate(table.header) if at not in taken]
        places = {role: [at for at, name in free if ROLES[role].fullmatch(name)] for role in ROLES}
        forecaster = table.find("forecaster")
        self._by_name = forecaster is not None
        self._names = _name_columns(places) if forecaster is None else [[forecaster]]
        self._usernames = places["username"]
        self._emails = places["email"]
        self._teams = [] if self._by_name else places["team"]
        self.columns = [*chain(*self._names), *self._emails]
        if not self.columns:
            raise table.report.fatal(table.line, "The header needs a “forecaster” column.")
        self._heading = table.header[self.columns[0]]
        self.found: list[Entrant] = []
        self._report, self._guessed = table.report, table.guessed
        self._cells = itemgetter(*self.columns)
        self._by_cells: dict[object, int] = {}
        self._by_identity: dict[bytes, int] = {}
        self._respelt: dict[str, None] = {}

    def index(self, line: int, cells: list[str], *, namesakes: bool = False) -> int | None:
        """The index of the row's entrant, or None after reporting why there is none.

        With `namesakes`, a typed name is always a new entrant.
        """
        key = self._cells(cells)
        if namesakes or (index := self._by_cells.get(key)) is None:
            try:
                index = self._by_cells[key] = self._admit(self._read(cells), namesakes)
            except (BadValue, Unclear) as error:
                self._report.add(line, self._heading, error)
                return None
            if index >= limits.ENTRANTS:
                raise self._report.fatal(line, f"A tournament can have at most {limits.ENTRANTS:,} entrants.")
        return index

    def add_namesake(self, index: int) -> int:
        self.found.append(replace(self.found[index]))
        return len(self.found) - 1

    def public_names(self) -> list[str]:
        """A public name for each entrant, no two alike. Whoever comes first keeps a name that is shared."""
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
            else (name if uses[entrant.label] > 1 else entrant.label)
            for entrant, name in zip(self.found, self.public_names(), strict=True)
        ]

    def note_doubts(self) -> None:
        if self._respelt:
            self._report.note(f"One entrant each, though spelt in several ways: {listed([*self._respelt])}.")
        groups = defaultdict(list)
        for entrant in self.found:
            groups[_likeness(entrant.label)].append(entrant.label)
        if alike := [label for group in groups.values() if len(group) > 1 for label in group]:
            self._report.note(f"Different entrants, though their names are alike: {listed(alike)}.")

    def _read(self, cells: list[str]) -> Entrant:
        names = [" ".join(cells[at] for at in columns).strip(" ") for columns in self._names]
        emails = [cells[at] for at in self._emails if _tidy(cells[at]).casefold() not in NOBODY]
        if max(map(len, names + emails), default=0) > LONGEST_ADDRESS:
            raise BadValue(f"This is too long for a name (at most {limits.NAME_LENGTH}) or an address.")
        given = [text for text in names + emails if _tidy(text)]
        if not given:
            raise BadValue("The entrant is missing.")
        written = next(filter(_without_address, names), "")
        name, address = _without_address(written), ADDRESS.search(_tidy(" ".join(emails + names)))
        if len(name) > limits.NAME_LENGTH:
            raise BadValue(f"A name can have at most {limits.NAME_LENGTH} characters.")
        team = " ".join(cells[at] for at in self._teams)
        typed = not (self._by_name or address or any(cells[at] for at in self._usernames))
        return Entrant(written or given[0], name, address[0] if address else "", team, typed)

    def _admit(self, entrant: Entrant, namesakes: bool) -> int:
        # People type their own names differently each time; `forecaster` is an identifier.
        identity = _identity(entrant.label if self._by_name else folded(entrant.email or entrant.label))
        index = self._by_identity.setdefault(identity, len(self.found))
        if namesakes and entrant.typed:
            index = len(self.found)
        if index == len(self.found):
            self.found.append(entrant)
        known = self.found[index]
        if self._guessed and not entrant.email:
            _refuse_guessed_merge(known.label, entrant.label)
        known.name, known.email = known.name or entrant.name, known.email or entrant.email
        known.team = known.team or entrant.team
        if entrant.team and not entrant.email and folded(entrant.team) != folded(known.team):
            raise BadValue(
                f"{quoted(entrant.label)} is in two teams, {listed([known.team, entrant.team])}. "
                "Give two people different names, or one person the same team."
            )
        if known.label != entrant.label:
            self._respelt[known.label] = None
        return index


def _refuse_guessed_merge(known: str, label: str) -> None:
    if "\ufffd" in label or (known != label and not (known + label).isascii()):
        raise Unclear(
            f"{quoted(label)} may be one entrant or several: this file is not Unicode, and that depends on "
            "its encoding. Say which it has, or save it as UTF-8.",
            "encoding",
        )


def _likeness(name: str) -> str:
    """A key that is equal for names that differ only in case, accents, punctuation or the order of words."""
    return " ".join(sorted(re.findall(r"[^\W_]+", searchable(name).replace("'", "")))) or name


def _name_columns(places: dict[str, list[int]]) -> list[list[int]]:
    """The ways in which a row can give a name, surest first. The first that is filled in is used."""
    given, family, plain = places["given name"][:1], places["family name"][:1], places["name"]
    # Beside one half of a name, “Name” is the other half.
    halves = [(given or [at]) + (family or [at]) for at in plain] if len(given + family) == 1 else []
    whole = sorted(places["whole name"] + ([] if halves else plain))
    ways = [*([at] for at in places["username"] + whole), *halves, given + family, places["team"][:1]]
    return list(filter(None, ways))


def _without_address(written: str) -> str:
    name = _tidy(written)
    return _tidy(ADDRESS.sub("", name).strip(" <>(),;:\"'")) if ADDRESS.search(name) else name


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", CONTROL.sub(" ", INVISIBLE.sub("", name))).split())


def _identity(name: str) -> bytes:
    """The key by which two names are one entrant.

    Like SQLite it ignores the case of A to Z alone, so that no two entrants of a site merge when its export
    is read.
    """
    return _tidy(name).encode().lower()
