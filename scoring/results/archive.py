"""A zip of one JSON manifest and tables of numbers, read without trusting any size that it claims."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from .. import limits
from ..as_json import parse_json, to_json
from ..errors import Invalid, require

MANIFEST = "manifest.json"
FORMAT = 5
FORMATS = (1, 2, 3, 4, 5)  # each is read for ever
CHUNK_CELLS = 250_000
CELL_BYTES = 21  # an int64, its sign and a comma
MOST_MEMBERS = 100
DIRECTORY_BYTES = 2**17

Table = tuple[Sequence[str], Sequence[NDArray]]  # the header, and blocks of (columns, lines)


def write(
    file: IO[bytes],
    manifest: dict[str, Any],
    tables: dict[str, Table],
    texts: dict[str, Iterable[str]],
    uncompressed: Mapping[str, Iterable[bytes]],
    format: int = FORMAT,
) -> None:
    """Members carry no date, so that the same contents give the same file."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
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
        for name, pieces in uncompressed.items():
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                member.writelines(pieces)


def as_bytes(write: Callable[[IO[bytes]], None]) -> bytes:
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def _chunks(lines: int, width: int) -> Iterator[slice]:
    step = max(1, CHUNK_CELLS // width)
    return (slice(start, min(start + step, lines)) for start in range(0, lines, step))


def _as_csv(block: NDArray) -> bytes:
    line = b",".join([b"%d"] * block.shape[1]) + b"\n"
    return (line * len(block)) % tuple(block.ravel().tolist())


class _Guarded:
    """Opening a zip builds an object for every entry in its directory, so a long one must not be read."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.is_opening = file, True

    def read(self, size: int = -1) -> bytes:
        require(size <= DIRECTORY_BYTES or not self.is_opening, "The bundle holds too many files.")
        return self.file.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.file, name)


class Reader:
    def __init__(self, data: bytes | IO[bytes]) -> None:
        """Only the parts asked for are read."""
        file = _Guarded(io.BytesIO(data) if isinstance(data, bytes) else data)
        require(file.seek(0, io.SEEK_END) <= limits.BUNDLE_BYTES, "The bundle is too large.")
        with _as_invalid():
            self.zip = zipfile.ZipFile(file)
        file.is_opening = False
        names = self.zip.namelist()
        require(len(names) <= MOST_MEMBERS, "The bundle holds too many files.")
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

    @contextmanager
    def text(self, name: str) -> Iterator[IO[str]]:
        with self._open(name, limits.TEXT_BYTES) as member:
            yield io.TextIOWrapper(member, "utf-8", newline="")

    def pieces(self, name: str, count: int, size: int) -> Callable[[int], bytes]:
        """For a file of so many pieces of one size, the function that reads one. In order is quickest."""
        entry = self._entry(name, count * size)
        require(entry.file_size == count * size, f"{name} is too short.")
        member: IO[bytes] | None = None

        def read(place: int) -> bytes:
            nonlocal member
            with _as_invalid():
                if member is None or member.tell() > place * size:
                    member = self.zip.open(entry)
                    member.seek(place * size)  # Python 3.12 can seek wrongly once another member was read
                while member.tell() < place * size and member.read(size):
                    pass
                piece = member.read(size)
            require(len(piece) == size, f"{name} is too short.")
            return piece

        return read

    def line(self, name: str, first: int) -> list[int] | None:
        """The line that starts with this number, for a table that is trusted. No other is parsed."""
        start = b"%d," % first
        with _as_invalid(), self.zip.open(name) as member:
            lines = (line for line in io.BufferedReader(member) if line.startswith(start))  # type: ignore[type-var]
            return next((list(map(int, line.split(b","))) for line in lines), None)

    @contextmanager
    def _open(self, name: str, most_bytes: int) -> Iterator[IO[bytes]]:
        with _as_invalid(), self.zip.open(self._entry(name, most_bytes)) as member:
            yield io.BufferedReader(member)  # type: ignore[type-var]

    def _entry(self, name: str, most_bytes: int) -> zipfile.ZipInfo:
        require(name in self.zip.namelist(), f"The bundle has no {name}.")
        entry = self.zip.getinfo(name)
        # zipfile stops at the size claimed, but only for these methods does it unpack a little at a time.
        require(
            entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED),
            f"{name} is not compressed with deflate.",
        )
        require(entry.file_size <= most_bytes, f"{name} is too large.")
        return entry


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
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError):
        raise Invalid("The bundle is not a readable zip file.") from None
