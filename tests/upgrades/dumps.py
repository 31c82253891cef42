"""Each release's folder: one database as SQL for SQLite and for PostgreSQL, and what must be read from it."""

import gzip
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import psycopg

from config.settings.environment import SQLITE_FILE
from tests.servers import program

RELEASES = Path(__file__).parent / "releases"
EXPECTED = "expected.json"
DATA_FILES = "data-files"


def save(folder, home, postgresql_url):
    shutil.rmtree(folder / DATA_FILES, ignore_errors=True)
    shutil.copytree(home / DATA_FILES, folder / DATA_FILES)
    with closing(sqlite3.connect(home / SQLITE_FILE)) as database:
        _write(folder / "sqlite.sql.gz", "\n".join(database.iterdump()))
    command = [program("pg_dump"), "--inserts", "--no-owner", "--no-privileges", postgresql_url]
    dump = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    # Without psql's own commands, and the one setting that servers before 17 lack.
    _write(
        folder / "postgresql.sql.gz", re.sub(r"(?m)^(\\(un)?restrict|SET transaction_timeout) .*\n", "", dump)
    )


def load(folder, home, postgresql_url):
    if (folder / DATA_FILES).exists():
        shutil.copytree(folder / DATA_FILES, home / DATA_FILES)
    if postgresql_url:
        with psycopg.connect(postgresql_url) as database:
            database.execute(_read(folder / "postgresql.sql.gz"))
    else:
        with closing(sqlite3.connect(home / SQLITE_FILE)) as database:
            database.executescript(_read(folder / "sqlite.sql.gz"))


def _write(path, text):
    path.write_bytes(gzip.compress(text.encode(), mtime=0))


def _read(path):
    return gzip.decompress(path.read_bytes()).decode()
