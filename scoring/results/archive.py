"""A zip of one JSON manifest and tables of integers, read without trusting any size that it claims."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from .. import limits
from ..as_json import parse_json, to_json
from ..errors import Invalid, require

MANIFEST = "manifest.json"
FORMAT = 4
FORMATS = (1, 2, 3, 4)  # each is read for ever
CHUNK_CELLS = 250_000
CELL_BYTES = 21  # an int64, its sign and a comma
MOST_MEMBERS = 100

Table = tuple[Sequence[str], Sequence[NDArray]]  # the header, and blocks of (columns, lines)


def write(
    manifest: dict[str, Any],
    tables: dict[str, Table],
    texts: dict[str, Iterable[str]],
    format: int = FORMAT,
    zips: Mapping[str, bytes] = {},
) -> bytes:
    """Members carry no date, so that the same contents give the same file."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(MANIFEST, "w") as member:
            member.write(to_json({"format": format, **manifest}, indent=1))
        for name, (header, blocks) in tables.items():
            with archive.open(name, "w", force_zip64=True) as member:
                member.write(",".join(header).encode() + b"\n")
                for part in _chunks(blocks[0].shape[1], len(header)):
                    member.write(_as_csv(np.vstack([block[:, part] for block in blocks]).T))
        for name, lines in texts.items():
            with archive.open(name, "w", force_zip64=True) as member:
                member.writelines(f"{line}\n".encode() for line in lines)
        for name, data in zips.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_STORED)
    return buffer.getvalue()


def _chunks(lines: int, width: int) -> Iterator[slice]:
    step = max(1, CHUNK_CELLS // width)
    return (slice(start, min(start + step, lines)) for start in range(0, lines, step))


def _as_csv(block: NDArray) -> bytes:
    line = b",".join([b"%d"] * block.shape[1]) + b"\n"
    return (line * len(block)) % tuple(block.ravel().tolist())


class Reader:
    def __init__(self, data: bytes | IO[bytes]) -> None:
        """A file is for an archive that is trusted. Only the parts asked for are read."""
        if isinstance(data, bytes):
            require(len(data) <= limits.BUNDLE_BYTES, "The bundle is too large.")
            # Opening a zip builds an object for every entry in its directory.
            require(data.count(b"PK\x01\x02") <= MOST_MEMBERS, "The bundle holds too many files.")
            data = io.BytesIO(data)
        with _as_invalid():
            self.zip = zipfile.ZipFile(data)
        names = self.zip.namelist()
        require(len(set(names)) == len(names), "The bundle holds two files of the same name.")

    def allow_only(self, *tables: str) -> None:
        """Any other file would look as if it had been verified."""
        for name in self.zip.namelist():
            require(name in (MANIFEST, *tables), f"{name[:100]!r} does not belong in a bundle.")

    def manifest(self) -> dict[str, Any]:
        with self._open(MANIFEST, limits.JSON_BYTES) as member:
            raw = parse_json(member.read(self.zip.getinfo(MANIFEST).file_size), MANIFEST)
        require(isinstance(raw, dict) and "format" in raw, f"{MANIFEST} is not a Brierpatch manifest.")
        require(raw["format"] in FORMATS, "The bundle's format is unknown. Try a newer Brierpatch.")
        return raw

    def inner_zip(self, name: str) -> "Reader":
        with self._open(name, limits.VERSION_BYTES) as member:
            return Reader(member.read())

    def table(self, name: str, header: Sequence[str], lines: int, dtype: type) -> NDArray:
        """A table with exactly this header and this many lines, as (columns, lines)."""
        first = ",".join(header).encode()
        longest = len(header) * CELL_BYTES + 2
        with self._open(name, len(first) + 2 + lines * longest) as member:
            found = member.readline(len(first) + 2).rstrip(b"\r\n")
            require(found == first, f"The header of {name} does not match {MANIFEST}.")
            blocks: list[NDArray] = [np.empty((len(header), 0), dtype)]
            for part in _chunks(lines, len(header)):
                text = [member.readline(longest) for _ in range(part.start, part.stop)]
                blocks.append(_from_csv(text, len(header), dtype, name, part.start + 2).T)
            require(not member.read(1), f"{name} has more lines than {MANIFEST} has entrants.")
        return np.concatenate(blocks, 1, out=np.empty((len(header), lines), dtype))

    def lines(self, name: str, most: int, longest: int) -> Iterator[str]:
        """Of a table whose lines differ in length."""
        with self._open(name, min(most * longest, limits.TEXT_BYTES)) as member:
            for number, line in enumerate(iter(lambda: member.readline(longest), b""), 1):
                require(number <= most and len(line) < longest, f"{name} is too large.")
                yield line.decode("ascii").rstrip("\r\n")

    def line(self, name: str, first: int) -> list[int] | None:
        """The line that starts with this number, for a table that is trusted. No other is parsed."""
        start = b"%d," % first
        with _as_invalid(), self.zip.open(name) as member:
            lines = (line for line in io.BufferedReader(member) if line.startswith(start))  # type: ignore[type-var]
            return next((list(map(int, line.split(b","))) for line in lines), None)

    @contextmanager
    def _open(self, name: str, most_bytes: int) -> Iterator[IO[bytes]]:
        require(name in self.zip.namelist(), f"The bundle has no {name}.")
        entry = self.zip.getinfo(name)
        # zipfile stops at the size claimed, but only for these methods does it unpack a little at a time.
        require(
            entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED),
            f"{name} is not compressed with deflate.",
        )
        require(entry.file_size <= most_bytes, f"{name} is too large.")
        with _as_invalid(), self.zip.open(entry) as member:
            yield io.BufferedReader(member)  # type: ignore[type-var]


def _from_csv(text: list[bytes], width: int, dtype: type, name: str, first_line: int) -> NDArray:
    for number, line in enumerate(text, first_line):
        require(line, f"{name} has fewer lines than {MANIFEST} has entrants.")
        require(
            line.count(b",") == width - 1 and not line.rstrip(b"\r\n").translate(None, b"-,0123456789"),
            f"Line {number} of {name} is not {width} whole numbers.",
        )
    try:
        return np.loadtxt(text, dtype, delimiter=",", ndmin=2)
    except ValueError:
        if len(text) == 1:
            raise Invalid(f"Line {first_line} of {name} is not {width} whole numbers.") from None
    # One line at a time, to name the bad one.
    return np.vstack([_from_csv([line], width, dtype, name, n) for n, line in enumerate(text, first_line)])


@contextmanager
def _as_invalid() -> Iterator[None]:
    try:
        yield
    except Invalid:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError):
        raise Invalid("The bundle is not a readable zip file.") from None
