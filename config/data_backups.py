"""A site's data files as one tar file, wherever they are stored."""

import re
import tarfile
from collections.abc import Iterable
from typing import IO

from competitions.core import storage

TAR_FILE = "data-files.tar"
PIECES = "competitions_datapiece"
LISTING = f"SELECT key, name FROM {PIECES} JOIN competitions_datafile ON id = file_id ORDER BY key"
END = "end"  # the last member, since a tar that is cut short can look whole


def save_data_files(listed: Iterable[tuple[str, str]], target: IO[bytes]) -> list[str]:
    """Takes the rows of `LISTING`. Returns a warning for each file that is no longer stored."""
    missing = set()
    with tarfile.open(fileobj=target, mode="w|", bufsize=2**20, copybufsize=2**20) as tar:  # type: ignore[call-overload]
        for key, name in listed:
            try:
                stored = storage.open_stored(key)
            except storage.Missing:
                missing.add(name)
                continue
            with stored:
                member = tarfile.TarInfo(key)
                member.size, member.mode = stored.seek(0, 2), 0o600
                stored.seek(0)
                tar.addfile(member, stored)
        tar.addfile(tarfile.TarInfo(END))
    return [f"The backup lacks “{name}”, which has just changed or is lost." for name in sorted(missing)]


def restore_data_files(source: IO[bytes]) -> int:
    """Store whatever the storage lacks, and say how many that was. Nothing is replaced or deleted."""
    count = 0
    with tarfile.open(fileobj=source, mode="r|", bufsize=2**20) as tar:
        for member in tar:
            if member.name == END:
                return count
            content = tar.extractfile(member) if member.isfile() else None
            if not (content and re.fullmatch("[0-9a-f]{32}", member.name)):
                break
            if storage.size_of(member.name) != member.size:
                storage.require_room(member.size)
                storage.write(member.name, storage.chunks(content))
                count += 1
    raise tarfile.ReadError("its data files are damaged")
