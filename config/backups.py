"""Copies of a SQLite site. A backup is a folder with the database, the secret key and the data files."""

import shutil
import sqlite3
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files import locks
from django.core.management import CommandError
from django.db import DatabaseError, connection
from django.utils import timezone

from competitions.core.errors import Refusal

from .data_backups import LISTING, PIECES, TAR_FILE, restore_data_files, save_data_files
from .settings.environment import HOME, KEY_FILE, SQLITE_FILE


def database_file() -> Path:
    if connection.vendor != "sqlite":
        raise CommandError("This site uses PostgreSQL. Use pg_dump and pg_restore: see docs/deployment.md.")
    return Path(connection.settings_dict["NAME"])


def has_site() -> bool:
    return database_file().exists() and bool(connection.introspection.table_names())


def save_backup(folder: Path, *, with_data_files: bool = True) -> list[str]:
    """The folder appears only once it is whole. Returns any warnings."""
    if folder.exists():
        raise CommandError(f"No backup was made, because {folder} exists. Name a new folder.")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with _unfinished(folder.parent) as draft, connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(draft / SQLITE_FILE)])
            (draft / KEY_FILE).write_text(str(settings.SECRET_KEY))
            warnings = _save_data_files(draft) if with_data_files else []
            draft.rename(folder)
    except (OSError, DatabaseError, Refusal) as error:
        raise CommandError(f"No backup was made in {folder}: {error}") from None
    return warnings


def restore_backup(folder: Path) -> Path | None:
    """Returns the new folder that holds what was there before, which may be too damaged to open."""
    database = database_file()
    with lock_home(), _unfinished(database.parent) as draft:
        try:
            key = (folder / KEY_FILE).read_text()
            _copy_checked(folder / SQLITE_FILE, draft / SQLITE_FILE)
            if (folder / TAR_FILE).exists():
                with (folder / TAR_FILE).open("rb") as tar:
                    restore_data_files(tar)
        except (OSError, sqlite3.Error, tarfile.TarError, Refusal) as error:
            raise CommandError(f"Nothing was restored from {folder}: {error}") from None
        replaced = _set_aside(database)
        (HOME / KEY_FILE).touch(mode=0o600)
        (HOME / KEY_FILE).write_text(key)
        (draft / SQLITE_FILE).rename(database)
    return replaced


@contextmanager
def lock_home(*, shared: bool = False) -> Iterator[None]:
    with (HOME / "serve.lock").open("a") as file:
        if not locks.lock(file, (locks.LOCK_SH if shared else locks.LOCK_EX) | locks.LOCK_NB):
            raise CommandError(
                f"Brierpatch is already running on {HOME}. Stop it first, or set another BRIERPATCH_HOME."
            )
        yield


def _save_data_files(draft: Path) -> list[str]:
    """Those that the copy of the database names, since the site may have moved on."""
    with closing(sqlite3.connect(draft / SQLITE_FILE)) as copy, (draft / TAR_FILE).open("wb") as tar:
        has_any = copy.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [PIECES]).fetchone()
        return save_data_files(copy.execute(LISTING).fetchall() if has_any else [], tar)


def _copy_checked(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(f"{source.resolve().as_uri()}?mode=ro", uri=True)) as backup:
        backup.execute("SELECT name FROM django_migrations").fetchall()
        [(page_size,)] = backup.execute("PRAGMA page_size")
        cut_short = source.stat().st_size % page_size  # SQLite would read the rest of that page as zeros
        if cut_short or backup.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
            raise sqlite3.DatabaseError("its database is damaged")
        backup.execute("VACUUM INTO ?", [str(target)])


def _set_aside(database: Path) -> Path | None:
    # The database goes first. Without its write-ahead log it would still open, and lack the newest rows.
    files = {end: Path(f"{database}{end}") for end in ("", "-wal", "-shm", "-journal")}
    files = {end: path for end, path in files.items() if path.exists()}
    if not files:
        return None
    replaced = Path(tempfile.mkdtemp(dir=database.parent, prefix=f"replaced-{timezone.now():%Y-%m-%d}-"))
    (replaced / KEY_FILE).write_text(str(settings.SECRET_KEY))
    for end, path in files.items():
        path.rename(replaced / f"{SQLITE_FILE}{end}")
    return replaced


@contextmanager
def _unfinished(parent: Path) -> Iterator[Path]:
    draft = Path(tempfile.mkdtemp(dir=parent, prefix="unfinished-"))
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)
