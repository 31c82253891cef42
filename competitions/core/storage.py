"""Where data files are kept: a private folder, or an S3 bucket.

The storage is made here, and not taken from a project's STORAGES, whose default one is served to anyone.
"""

import errno
import logging
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files.storage import FileSystemStorage

from . import limits
from .conf import setting
from .errors import NoRoom, Unavailable

S3 = "s3://"
CHUNK_BYTES = limits.MEGABYTE
SPARE_BYTES = 200 * limits.MEGABYTE  # left free, since the database may be on the same disk
LINK_SECONDS = 3600

logger = logging.getLogger(__name__)


class Missing(Unavailable):
    status = 410

    def __init__(self) -> None:
        super().__init__(
            "file_missing", "That file is gone from the site's storage. A host must add it again."
        )


def location() -> str:
    return str(setting("DATA_STORAGE") or _project_folder() / "brierpatch-data")


def folder() -> Path | None:
    """None on S3."""
    return None if location().startswith(S3) else Path(location())


def chunks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, CHUNK_BYTES), b"")


def write(key: str, content: Iterable[bytes]) -> int:
    """Store it so that it survives a power cut, or else store nothing. Returns its size."""
    try:
        with refusing_faults():
            if home := folder():
                home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with _storage().open(key, "wb") as file:
                size = sum(map(file.write, content))
                if home:
                    file.flush()
                    os.fsync(file.fileno())
                    _sync(home)
            return size
    except BaseException:
        with suppress(Exception):
            delete(key)
        raise


def open_stored(key: str) -> IO[bytes]:
    """A seekable file. From S3, it is first fetched into a temporary one."""
    with refusing_faults():
        return _storage().open(key).file


def size_of(key: str) -> int | None:
    """None if there is no such thing."""
    with refusing_faults(), suppress(FileNotFoundError):
        return _storage().size(key)
    return None


def delete(key: str) -> None:
    with refusing_faults():
        _storage().delete(key)


def signed_link(key: str, disposition: str) -> str:
    """A link that downloads from S3, and soon expires."""
    answer = {"ResponseContentDisposition": disposition, "ResponseContentType": "application/octet-stream"}
    with refusing_faults():
        return _storage().url(key, parameters=answer, expire=LINK_SECONDS)


def require_room(size: int, on: Path | None = None) -> None:
    """Refuse unless that much fits in the storage's folder, or in the one given."""
    if place := on or folder():
        existing = next(each for each in (place, *place.absolute().parents) if each.exists())
        if shutil.disk_usage(existing).free < size + SPARE_BYTES:
            raise NoRoom


@contextmanager
def refusing_faults() -> Iterator[None]:
    """Turn a fault of the disk or of S3 into a refusal. Its details are for the log."""
    try:
        yield
    except FileNotFoundError:
        raise Missing from None
    except Exception as error:
        if not (isinstance(error, OSError) or type(error).__module__.startswith(("boto", "s3transfer"))):
            raise
        logger.error("The data files in %s cannot be used: %s", location(), error)
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            raise NoRoom from error
        message = "The site cannot reach its data files. Try again shortly, or tell whoever runs the site."
        raise Unavailable("storage_unavailable", message) from error


def _storage() -> Any:
    return _bucket(location()) if folder() is None else _in_folder(location())


@cache
def _in_folder(path: str) -> FileSystemStorage:
    return FileSystemStorage(path)


@cache
def _bucket(url: str) -> Any:
    """It overrides each of a project's AWS settings that could make a file public."""
    from botocore.config import Config
    from storages.backends.s3 import S3Storage

    bucket, _, prefix = url.removeprefix(S3).partition("/")
    storage = S3Storage(
        bucket_name=bucket,
        location=prefix.strip("/"),
        default_acl=None,
        object_parameters={},
        custom_domain=None,
        querystring_auth=True,
        signature_version="s3v4",
        max_memory_size=CHUNK_BYTES,  # by default, a file that is opened is held whole in memory
    )
    storage.client_config = storage.client_config.merge(
        Config(connect_timeout=5, retries={"max_attempts": 2})
    )
    return storage


def _sync(home: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder
        descriptor = os.open(home, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _project_folder() -> Path:
    if base := getattr(settings, "BASE_DIR", None):
        return Path(base)
    top = import_module(settings.ROOT_URLCONF.partition(".")[0])
    return Path(next(iter(getattr(top, "__path__", [])), None) or str(top.__file__)).parent
