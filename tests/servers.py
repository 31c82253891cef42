"""Real servers on spare loopback ports.

`python -m tests.servers COMMAND...` runs a command with DATABASE_URL set to a throwaway PostgreSQL.
"""

import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
import redis


def program(name):
    """Its path. Without it a test skips, or fails in CI."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    path = shutil.which(name) or (debian and str(debian[-1]))
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


def spare_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, *, seconds=90, ignoring=(), every=0.05):
    """The condition's first true value. The limit only guards against a hang."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if value := condition():
                return value
        except ignoring:
            pass
        time.sleep(every)
    raise AssertionError(f"Still waiting after {seconds} s")


@contextmanager
def frozen(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


class Redis:
    def __init__(self, arguments=("--save", "")):
        self.arguments = arguments
        self.port = spare_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), *self.arguments]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir())
        with redis.Redis.from_url(self.url) as client:
            wait_for(client.ping, ignoring=redis.ConnectionError)

    def stop(self):
        self.process.kill()
        self.process.wait()

    @contextmanager
    def down(self):
        """It comes back empty."""
        self.stop()
        try:
            yield
        finally:
            self.start()

    def frozen(self):
        return frozen(self.process.pid)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


class Postgres:
    def __init__(self, *, durable=False, role="postgres", password="", arguments=()):
        self.port, self.role, self.password = spare_port(), role, password
        self.url = f"postgres://{role}{password and ':'}{password}@127.0.0.1:{self.port}/postgres"
        self.folder = Path(tempfile.mkdtemp(prefix="brierpatch-postgres-"))
        self.settings = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync={'on' if durable else 'off'} "
        self.settings += shlex.join(arguments)
        self.user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root

    def start(self):
        self._run("pg_ctl", "start", "--wait", "-l", "log", "-o", self.settings)

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "--wait", "-m", mode)

    def __enter__(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        (self.folder / "password").write_text(self.password)
        access = ["-A", "scram-sha-256", "--pwfile", "password"] if self.password else ["-A", "trust"]
        self._run("initdb", "-U", self.role, *access, "-E", "UTF8", "--locale=C.UTF-8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop("immediate")
        shutil.rmtree(self.folder)

    def _run(self, name, *arguments):
        command = [program(name), "-D", "data", *arguments]
        subprocess.run(command, check=True, cwd=self.folder, user=self.user, stdout=subprocess.DEVNULL)


@contextmanager
def fresh_database(server_url):
    """The URL of an empty database on a running PostgreSQL."""
    name = f"brierpatch_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
    try:
        yield f"{server_url.rpartition('/')[0]}/{name}"
    finally:
        with psycopg.connect(server_url, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


if __name__ == "__main__":
    with Postgres() as postgres:
        status = subprocess.call(sys.argv[1:], env=os.environ | {"DATABASE_URL": postgres.url})
    sys.exit(status)
