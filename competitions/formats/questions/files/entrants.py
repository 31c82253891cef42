"""Who made the forecasts in a host's file. An e-mail address never becomes a public name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from competitions.core import limits
from competitions.core.search import searchable
from competitions.tables.problems import CONTROL, Report, Unclear, listed, quoted
from competitions.tables.texts import (
    Codes,
    Mask,
    Texts,
    among,
    blanks,
    containing,
    differing,
    either,
    factorized,
    first_filled,
    first_places,
    joined,
    lengths,
    matching,
    one_by_one,
    rewritten,
)
from scoring.kinds.text import INVISIBLE, BadValue, folded

ADDRESS = re.compile(r'[^\s@<>(),;:"]+@[\w-]+(?:\.[\w-]+)*')  # Loose, as a typo reveals as much.
LONGEST_ADDRESS = 254
NOBODY = ("", "anonymous")  # Microsoft Forms gives the second as everyone's address.
ORDINARY = r"(?:[!-~]+(?: [!-~]+)*)?"  # text that needs no tidying
WORD = re.compile(r"[^\W_]+")

Causes = dict[int, ValueError]  # why spellings are refused, by their place


@dataclass
class Entrants:
    """Columns, with an item for each entrant."""

    written: Texts  # as the file has them
    names: Texts  # empty if the file gives only an address
    emails: Texts
    typed: Mask  # known only by a name that they typed, which someone else may have too
    respelt: list[str]
    groups: Sequence[str] = ()  # if an import has a column of them

    def __len__(self) -> int:
        return len(self.typed)

    def label(self, index: int) -> str:
        return self.written[index].as_py()

    def add_namesakes(self, indexes: list[int]) -> None:
        places = np.append(np.arange(len(self)), np.array(indexes, int))
        self.written, self.names, self.emails, self.typed = (
            each.take(places) for each in (self.written, self.names, self.emails, self.typed)
        )

    def public_names(self) -> list[str]:
        """A public name for each entrant, no two alike. Whoever comes first keeps a name that is shared."""
        names, (codes, identities) = self.names.to_pylist(), factorized(pc.ascii_lower(self.names))
        keeps = np.zeros(len(self), bool)
        keeps[first_places(codes)] = True
        others = np.flatnonzero(~keeps | (lengths(self.names) == 0)).tolist()
        taken = {each.encode() for each in identities.to_pylist()} if others else set()
        numbers: defaultdict[bytes, Iterator[int]] = defaultdict(lambda: count(1))
        for at in others:
            stem = names[at][: limits.NAME_LENGTH - 10]
            choices = (f"{stem} ({n + 1})" if stem else f"Entrant {n}" for n in numbers[_identity(stem)])
            names[at] = next(choice for choice in choices if _identity(choice) not in taken)
        return names

    def labels(self, public_names: list[str]) -> list[str]:
        """For the host's eyes: as the file has them, with what tells namesakes apart."""
        if not differing(self.written, self.names).any() and len(pc.unique(self.written)) == len(self):
            return public_names
        labels, codes = self.written.to_pylist(), factorized(self.written)[0]
        for at in np.flatnonzero(np.bincount(codes)[codes] > 1).tolist():
            email = self.emails[at].as_py()
            labels[at] = f"{labels[at]} <{email}>" if email else public_names[at]
        return labels

    def note_doubts(self, report: Report) -> None:
        if self.respelt:
            report.note(f"One entrant each, though spelt in several ways: {listed(self.respelt)}.")
        codes = factorized(np.fromiter(map(hash, map(_likeness, one_by_one(self.written))), np.int64))[0]
        if len(alike := np.flatnonzero(np.bincount(codes)[codes] > 1)):
            labels = self.written.take(alike[np.argsort(codes[alike], kind="stable")]).to_pylist()
            report.note(f"Different entrants, though their names are alike: {listed(labels)}.")


@dataclass(frozen=True)
class Spellings:
    """Each way in which a file's rows give an entrant, as columns."""

    names: list[Texts]  # surest first: the first that is filled in is used
    emails: list[Texts]
    team: Texts
    is_identifier: Mask  # the name is a `forecaster` or a username, and not one that a person typed
    exact: bool  # People type their own names differently each time, but a `forecaster` is as it is.


def named_entrants(names: Texts, *, guessed: bool = False) -> tuple[Codes, Entrants, Causes]:
    """`identify`, where headings or files' names give the entrants."""
    spellings = Spellings([names], [], blanks(len(names)), np.ones(len(names), bool), exact=True)
    return identify(spellings, guessed=guessed, namesakes=False)


def identify(spellings: Spellings, *, guessed: bool, namesakes: bool) -> tuple[Codes, Entrants, Causes]:
    """Number the entrants as they appear: by `forecaster`, else by address, else by name.

    Returns each spelling's entrant, or −1 if it is refused. With `namesakes`, each typed name is a new one.
    """
    label, name, email, causes = _read(spellings)
    sound = np.flatnonzero(~np.isin(np.arange(len(label)), list(causes)))
    label, name, email, team = (each.take(sound) for each in (label, name, email, spellings.team))
    no_email = lengths(email) == 0
    typed = no_email & ~spellings.is_identifier[sound]
    key = label if spellings.exact else either(no_email, label, email)
    key = rewritten(
        key, ~matching(key, ORDINARY), _tidy if spellings.exact else lambda text: _tidy(folded(text))
    )
    codes = factorized(pc.ascii_lower(key))[0]
    if namesakes:
        codes = factorized(np.where(typed, len(codes) + np.arange(len(codes)), codes))[0]
    firsts = first_places(codes)
    known = label.take(firsts).take(codes)
    names, emails, teams = (first_filled(each, codes, len(firsts))[0] for each in (name, email, team))
    respelt = differing(known, label)
    for at in np.flatnonzero(no_email & guessed & (respelt | containing(label, "\ufffd"))).tolist():
        if doubt := _guessed_merge(known[at].as_py(), label[at].as_py()):
            causes[sound[at]] = doubt
    for at in np.flatnonzero(no_email & (lengths(team) > 0) & differing(team, teams.take(codes))).tolist():
        if folded(first := teams[codes[at]].as_py()) != folded(second := team[at].as_py()):
            way_out = "Give two people different names, or one person the same team."
            cause = f"{quoted(label[at].as_py())} is in two teams, {listed([first, second])}. {way_out}"
            causes.setdefault(sound[at], BadValue(cause))
    entrant = np.full(len(spellings.team), -1, np.int32)
    entrant[sound], entrant[list(causes)] = codes, -1
    merged = pc.unique(known.filter(respelt)).to_pylist()
    return entrant, Entrants(label.take(firsts), names, emails, typed[firsts], merged), causes


def _read(spellings: Spellings) -> tuple[Texts, Texts, Texts, Causes]:
    """Each spelling's label, name and address."""
    emails = [either(~among(pc.utf8_lower(_tidied(each)), NOBODY), each, "") for each in spellings.emails]
    too_long = np.any([lengths(each) > LONGEST_ADDRESS for each in spellings.names + emails], axis=0)
    names, emails = (
        [either(~too_long, each, "") for each in columns] for columns in (spellings.names, emails)
    )
    given = _first(names + emails, list(map(_tidied, names + emails)))
    public = [rewritten(_tidied(each), containing(each, "@"), _without_address) for each in names]
    written, name = _first(names, public), _first(public, public)
    everything = joined(emails + names, " ")
    addressed = containing(everything, "@")
    email = rewritten(either(addressed, everything, ""), addressed, _address)
    causes: Causes = {}
    for refused, cause in (
        (lengths(name) > limits.NAME_LENGTH, f"A name can have at most {limits.NAME_LENGTH} characters."),
        (lengths(given) == 0, "The entrant is missing."),
        (too_long, f"This is too long for a name (at most {limits.NAME_LENGTH}) or an address."),
    ):
        causes |= dict.fromkeys(np.flatnonzero(refused).tolist(), BadValue(cause))
    return _first([written, given], [written, given]), name, email, causes


def _first(columns: list[Texts], tests: list[Texts]) -> Texts:
    """On each row, the cell of the first column whose test is not empty."""
    pairs = reversed(list(zip(columns, tests, strict=True)))
    return reduce(lambda rest, pair: either(lengths(pair[1]) > 0, pair[0], rest), pairs, pa.scalar(""))


def _guessed_merge(known: str, label: str) -> Unclear | None:
    if "\ufffd" not in label and (known + label).isascii():
        return None
    return Unclear(
        f"{quoted(label)} may be one entrant or several: this file is not Unicode, and that depends on "
        "its encoding. Say which it has, or save it as UTF-8.",
        "encoding",
    )


def _likeness(name: str) -> str:
    """A key that is equal for names that differ only in case, accents, punctuation or the order of words."""
    return " ".join(sorted(WORD.findall(searchable(name).replace("'", "")))) or name


def _address(text: str) -> str:
    return found[0] if (found := ADDRESS.search(_tidy(text))) else ""


def _without_address(name: str) -> str:
    return _tidy(ADDRESS.sub("", name).strip(" <>(),;:\"'")) if ADDRESS.search(name) else name


def _tidied(names: Texts) -> Texts:
    return rewritten(names, ~matching(names, ORDINARY), _tidy)


def _tidy(name: str) -> str:
    if not (name.isascii() and name.isprintable()):
        name = unicodedata.normalize("NFC", CONTROL.sub(" ", INVISIBLE.sub("", name)))
    return " ".join(name.split())


def _identity(name: str) -> bytes:
    """The key by which two names are one entrant.

    Like SQLite it ignores the case of A to Z alone, so that no two entrants of a site merge when its export
    is read.
    """
    return _tidy(name).encode().lower()
