"""A file to read, and the options that say how to read it."""

import codecs
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from competitions.core import limits

from .packed import unpacked
from .problems import Report

CHOICES = {
    "scale": ("fraction", "percent"),
    "date_order": ("dmy", "mdy", "ymd"),
    "decimal": ("point", "comma"),
    "date_alone": ("start", "end"),
    "same_name": ("updates", "people"),
}


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes = field(repr=False)


class Unpacked(Source):
    """A file that is within its limit, and no longer compressed."""


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None means: work it out, or refuse and ask. `CHOICES` has the other values."""

    timezone: str = "UTC"
    scale: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    date_alone: str | None = None
    same_name: str | None = None
    encoding: str | None = None  # of a file that is not UTF-8, as `encoding_name` gives it
    columns: tuple[tuple[str, str], ...] = ()  # (name, heading)
    range: tuple[str, ...] = ()  # the bounds of each number whose question gives none

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) and getattr(self, name) not in choices:
                raise ValueError(f"{name} must be {' or '.join(choices)}.")


DEFAULTS = ReadOptions()
Readable = Source | str | PathLike[str]


def encoding_name(text: str) -> str:
    try:
        "a".encode(text)  # which fails for a codec that is not for text
    except (LookupError, ValueError):
        raise ValueError(f"{text!r} is not an encoding. Use a name such as cp1251 or shift_jis.") from None
    return codecs.lookup(text).name


def name_of(source: Readable) -> str:
    return source.name if isinstance(source, Source) else str(Path(source))


def most_bytes(source: Readable) -> int:
    return limits.UPLOAD_BYTES if isinstance(source, Source) else limits.IMPORT_BYTES


def load(source: Readable, most: int = 0) -> Unpacked:
    """`most` raises the limit on its size once it is unpacked."""
    if isinstance(source, Unpacked):
        return source
    name = name_of(source)
    return Unpacked(name, unpacked(read_bytes(source), max(most, most_bytes(source)), Report(name)))


def read_bytes(source: Readable) -> bytes:
    if isinstance(source, Source):
        return source.data
    path, most = Path(source), most_bytes(source)
    report = Report(str(path))
    try:
        if path.stat().st_size <= most:
            with path.open("rb") as file:
                data = file.read(most + 1) if not path.is_file() else file.read()  # A pipe has no size.
            if len(data) <= most:
                return data
    except OSError as error:
        raise report.fatal(None, f"This file cannot be opened: {error.strerror}.") from None
    raise report.fatal(None, f"This file is larger than the limit of {most // limits.MEGABYTE:,} MB.")
