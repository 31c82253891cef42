"""What a reader is given."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from competitions import limits

from .problems import Report

CHOICES = {"scale": ("fraction", "percent"), "date_order": ("dmy", "mdy"), "decimal": ("point", "comma")}


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class ReadOptions:
    """None means: work it out from the file, or refuse and ask. `CHOICES` has the other values."""

    timezone: str = "UTC"
    scale: str | None = None
    date_order: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) and getattr(self, name) not in choices:
                raise ValueError(f"{name} must be {' or '.join(choices)}.")


DEFAULTS = ReadOptions()
Readable = Source | str | PathLike[str]


def load(source: Readable) -> Source:
    if isinstance(source, Source):
        return source
    path, most = Path(source), limits.IMPORT_BYTES
    report = Report(str(path))
    try:
        if path.stat().st_size <= most:
            with path.open("rb") as file:
                data = file.read(most + 1) if not path.is_file() else file.read()  # A pipe has no size.
            if len(data) <= most:
                return Source(str(path), data)
    except OSError as error:
        raise report.fatal(None, f"This file cannot be opened: {error.strerror}.") from None
    raise report.fatal(None, f"This file is larger than the limit of {most // limits.MEGABYTE:,} MB.")
