"""A folder or zip with one table for each person, who is named by the file or by a folder of their own."""

import io
import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from competitions.core import limits

from .packed import BOUNDED_METHODS, DAMAGE, DAMAGED, OTHER_WORKBOOKS, XLSX_MEMBER, ZIP_MARK, unpacked
from .problems import Report
from .source import Readable, Source, Unpacked, load, most_bytes, name_of, read_bytes

# The last few cannot be read. They are refused, since leaving them out would drop someone.
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".gz", ".zip", ".xls", ".ods", ".numbers", ".parquet", ".json")
NOT_ENTRANTS = ("questions", "outcomes", "solution", "readme", "license")  # files' names
LITTER = (".", "~$", "__MACOSX")  # how the names of hidden files and locks begin
Member = tuple[PurePosixPath, int, Callable[[], bytes]]  # its path, its size, and how to read it


@dataclass(frozen=True)
class Folder:
    name: str
    files: list[tuple[str, Source]]  # each with its owner
    left_out: list[str]  # files that are not tables


class Listed(NamedTuple):
    owner: str  # empty for a file that is not a table
    path: str
    read: Callable[[], Unpacked]


def open_folder(source: Readable) -> Folder | Readable:
    """The tables in a folder, or in a zip of several files. Anything else is given back."""
    report = Report(name_of(source))
    members = _members(source, report)
    return source if members is None else _folder(members, report, most_bytes(source))


def list_folder(source: Readable) -> list[Listed]:
    """The same files, unread, for a caller that holds one at a time. Anything else is a folder of one."""
    report = Report(name_of(source))
    if (members := _members(source, report)) is None:
        return [Listed(stem(report.file), report.file, partial(load, source))]

    def table(path: PurePosixPath, size: int, read: Callable[[], bytes]) -> Unpacked:
        own, most = Report(f"{report.file.rstrip('/')}/{path}"), most_bytes(source)
        if size > most:
            raise own.fatal(None, f"This file is larger than the limit of {most // limits.MEGABYTE:,} MB.")
        return Unpacked(own.file, unpacked(read(), most, own))

    paths = [path for path, _, _ in members if path.suffix.lower() in SUFFIXES]
    owners = dict(zip(paths, _owners(paths), strict=True))
    return [Listed(owners.get(each[0], ""), str(each[0]), partial(table, *each)) for each in members]


def _members(source: Readable, report: Report) -> list[Member] | None:
    if not isinstance(source, Source) and Path(source).is_dir():
        return list(_on_disk(Path(source)))
    if not isinstance(source, Source) and not (Path(source).is_file() and zipfile.is_zipfile(source)):
        return None
    data = read_bytes(source)
    with suppress(*DAMAGE):  # which is refused when it is read as a table
        if data.startswith(ZIP_MARK) and len(members := list(_in_zip(data, report))) > 1:
            if isinstance(source, Source) and len(members) > limits.ZIPPED_FILES:
                raise report.fatal(None, f"A zip can hold at most {limits.ZIPPED_FILES:,} files.")
            return members
    return None


def _on_disk(folder: Path) -> Iterator[Member]:
    for path in sorted(folder.rglob("*")):
        inside = PurePosixPath(os.fsencode(path.relative_to(folder).as_posix()).decode(errors="replace"))
        if path.is_file() and not _is_litter(inside):
            yield inside, path.stat().st_size, lambda path=path: read_bytes(path)  # type: ignore[misc]


def _in_zip(data: bytes, report: Report) -> Iterator[Member]:
    archive = zipfile.ZipFile(io.BytesIO(data))

    def read(member: zipfile.ZipInfo) -> bytes:
        with suppress(*DAMAGE):
            if member.compress_type in BOUNDED_METHODS:
                return archive.open(member).read(member.file_size)
        raise Report(f"{report.file}/{member.filename}").fatal(None, DAMAGED)

    if {XLSX_MEMBER, *OTHER_WORKBOOKS}.isdisjoint(archive.namelist()):
        for member in sorted(archive.infolist(), key=lambda each: each.filename):
            if not member.filename.endswith("/") and not _is_litter(path := PurePosixPath(member.filename)):
                yield path, member.file_size, lambda member=member: read(member)  # type: ignore[misc]


def _is_litter(path: PurePosixPath) -> bool:
    return any(part.startswith(LITTER) for part in path.parts)


def _folder(members: list[Member], report: Report, most: int) -> Folder:
    tables = [member for member in members if member[0].suffix.lower() in SUFFIXES]
    too_large = f"Unpacked, these files are larger than the limit of {most // limits.MEGABYTE:,} MB."
    if sum(size for _, size, _ in tables) > most:
        raise report.fatal(None, too_large)
    files, left = [], most
    for path, _, read in tables:
        name = f"{report.file.rstrip('/')}/{path}"
        data = unpacked(read(), most, Report(name))
        if (left := left - len(data)) < 0:
            raise report.fatal(None, too_large)
        files.append(Unpacked(name, data))
    paths = [path for path, _, _ in tables]
    left_out = [str(path) for path, _, _ in members if path.suffix.lower() not in SUFFIXES]
    return Folder(report.file, list(zip(_owners(paths), files, strict=True)), left_out)


def _owners(paths: list[PurePosixPath]) -> list[str]:
    """The first part of each path that tells them apart. Nobody's files lie wherever they like."""
    own = [path.parts[:-1] for path in paths if stem(path.name).casefold() not in NOT_ENTRANTS]
    shared = sum(1 for _ in takewhile(lambda parts: len(set(parts)) == 1, zip(*own, strict=False)))
    return [path.parts[shared] if len(path.parts) > shared + 1 else stem(path.name) for path in paths]


def stem(name: str) -> str:
    """A file's name without its folders, or endings such as .csv.gz."""
    path = PurePosixPath(name.replace("\\", "/"))
    return stem(path.stem) if path.suffix.lower() in SUFFIXES else path.name
