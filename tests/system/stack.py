"""The production stack without Docker: the Compose file's own commands, as processes on loopback.

with Stack(folder, WEB_CONCURRENCY="2") as stack:  # keywords are the lines of .env
    stack.up()
    stack.api("tournaments/")
"""

import os
import secrets
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import dropwhile
from pathlib import Path

import psycopg

from tests.servers import Postgres, Redis, program, wait_for

from .compose import read_services
from .site import ROOT, Site

SERVERS = ("postgres", "redis")
# A shell function that hands its arguments to `Stack.follow`, and runs the command that comes back.
DOCKER = r"""docker() {
  printf '%s\0' "$@" > docker-asking && mv docker-asking docker-asked
  until [ -e docker-answer ]; do sleep 0.05; done
  mv docker-answer docker-command && sh docker-command
}"""


class Stack(Site):
    def __init__(self, folder, *, durable=False, **dot_env):
        super().__init__(folder)
        dot_env = {
            "SITE_URL": self.url,
            "SECRET_KEY": secrets.token_hex(32),
            "POSTGRES_PASSWORD": secrets.token_hex(32),
            "BRIERPATCH_BEACON_URL": "",
        } | dot_env
        (self.home / ".env").write_text("".join(f"{name}={value}\n" for name, value in dot_env.items()))
        self.running = {name: [] for name in self.services}
        database = self.services["postgres"]
        self.postgres = Postgres(
            durable=durable,
            role=database["environment"]["POSTGRES_USER"],
            password=database["environment"]["POSTGRES_PASSWORD"],
            arguments=database["command"][1:],
        )
        self.redis = Redis(self.services["redis"]["command"][1:])
        path = [Path(sys.executable).parent, Path(program("pg_dump")).parent, os.environ["PATH"]]
        self.bare_environment = self.environment | {
            "PATH": os.pathsep.join(map(str, path)),
            "HOME": str(self.home),
            "BRIERPATCH_HOME": str(self.home / "var"),
        }
        self.environment = self._environment_of("migrate")
        as_checkout(self.home)

    @property
    def dot_env(self):
        lines = [line.split("=", 1) for line in (self.home / ".env").read_text().splitlines() if line]
        return {name: value.strip("'") for name, value in lines}

    @property
    def services(self):
        return read_services(self.dot_env)

    def __enter__(self):
        with ExitStack() as servers:
            servers.enter_context(self.postgres)
            servers.enter_context(self.redis)
            with psycopg.connect(self.postgres.url, autocommit=True) as admin:
                admin.execute(f"CREATE DATABASE {self.postgres.role}")  # as the image does
            self.servers = servers.pop_all()
        return self

    def __exit__(self, *failure):
        with self.servers:
            self.stop("web")  # killing gunicorn would orphan its workers
            super().__exit__(*failure)

    def up(self, *names):
        """As `docker compose up --wait`: migrate, start what is not running, and wait until it is healthy."""
        names = names or [name for name, service in self.services.items() if "profiles" not in service]
        migration = self.start_service("migrate")
        assert migration.wait() == 0, migration.log.read_text()
        for name in set(names) - {"migrate", *SERVERS}:
            if not self.alive(name):
                self.start_service(name)
        for name in set(names) - {"migrate"}:
            self.wait_until_healthy(name)

    def start_service(self, name):
        """One more replica. Its output is in the file `.log` of the process returned."""
        log = self.home / f"{name}-{len(self.processes)}.log"
        environment = self._environment_of(name) | {"BRIERPATCH_HEARTBEAT_FILE": f"{log}.heartbeat"}
        # Each container would have a host name of its own.
        command = [self._local(word).replace("%h", log.stem) for word in self.services[name]["command"]]
        with log.open("w") as output:
            process = subprocess.Popen(command, cwd=ROOT, env=environment, stdout=output, stderr=output)
        process.log, process.environment = log, environment
        self.processes.append(process)
        self.running[name].append(process)
        return process

    def scale(self, name, count):
        for process in self.alive(name)[count:]:
            process.terminate()
            process.wait(90)
        while len(self.alive(name)) < count:
            self.start_service(name)
            self.wait_until_healthy(name)
        return self.alive(name)

    def alive(self, name):
        return [process for process in self.running[name] if process.poll() is None]

    def stop(self, *names):
        stopping = [process for name in names for process in self.alive(name)]
        for process in stopping:
            process.terminate()
        return [process.wait(90) for process in stopping]

    def healthy(self, name):
        """Whether the file's health check passes for every replica."""
        form, *words = map(self._local, self.services[name]["healthcheck"]["test"])
        command = ["sh", "-c", *words] if form == "CMD-SHELL" else words
        if name in SERVERS:
            environments = [self._environment_of(name)]
        else:
            environments = [process.environment for process in self.alive(name)]
            assert environments, f"{name} is not running"
        return not any(
            subprocess.run(command, env=env, capture_output=True).returncode for env in environments
        )

    def wait_until_healthy(self, name):
        wait_for(lambda: self.healthy(name), seconds=180, every=0.3)

    def follow(self, lines):
        """Paste documented lines into a shell in the stack's folder, and return their output."""
        asked, answer = self.home / "docker-asked", self.home / "docker-answer"
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(shell, "\n".join([DOCKER, *lines]), self.home, self.bare_environment)
            while wait_for(lambda: running.done() or asked.exists(), seconds=600) and asked.exists():
                words, reply = asked.read_text().split("\0")[:-1], ["false"]
                asked.unlink()
                try:
                    reply = self._as_docker(words)
                finally:
                    answer.with_suffix(".new").write_text(shlex.join(reply))
                    answer.with_suffix(".new").rename(answer)
            return running.result()

    def _as_docker(self, words):
        """Do what Docker would, and return a command for the shell to run in its place."""
        match words:
            case ["compose", "exec" | "run", *rest]:
                name, *command = dropwhile(lambda word: word in ("-T", "--rm"), rest)
                environment = [f"{key}={value}" for key, value in self._environment_of(name).items()]
                return ["env", "-i", *environment, *command]
            case ["compose", "up", "-d", "--wait"]:
                self.up()
            case ["compose", "up", "-d", "--wait", "postgres"]:
                self.wait_until_healthy("postgres")
            case ["compose", "stop", *names]:
                self.stop(*names)
            case _:
                assert words in (["compose", "build"], ["compose", "--profile", "gpu", "build"]), words
        return ["true"]

    def connect(self):
        return psycopg.connect(self.postgres.url, dbname=self.postgres.role)

    def query(self, sql, *parameters):
        with self.connect() as connection:
            return connection.execute(sql, parameters or None).fetchall()

    def _environment_of(self, name):
        own = {key: self._local(value) for key, value in self.services[name]["environment"].items()}
        if name == "postgres":  # in its container, the tools would find the server's socket
            own = {
                "PGHOST": "127.0.0.1",
                "PGPORT": str(self.postgres.port),
                "PGPASSWORD": self.postgres.password,
            }
        return self.bare_environment | {"BRIERPATCH_HOME": str(self.home / "container")} | own

    def _local(self, text):
        """The containers' addresses become loopback ports."""
        ports = {"postgres:5432": self.postgres.port, "redis:6379": self.redis.port}
        ports |= {"0.0.0.0:8000": self.port, "127.0.0.1:8000": self.port}
        for address, port in ports.items():
            text = text.replace(address, f"127.0.0.1:{port}")
        return str(self.redis.port) if text == "6379" else text


def as_checkout(folder):
    """Let the manual's commands run in this folder."""
    (folder / "manage.py").symlink_to(ROOT / "manage.py")
    (folder / ".venv").symlink_to(sys.prefix)


def shell(command, folder, environment):
    """As at a prompt, a line that fails does not stop the next."""
    done = subprocess.run(
        ["bash", "-c", command], cwd=folder, env=environment, capture_output=True, text=True
    )
    print(done.stderr, end="", file=sys.stderr)
    done.check_returncode()
    return done.stdout
