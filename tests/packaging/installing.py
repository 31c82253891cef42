"""Building from a copy of the working tree, and installing where the checkout is out of reach."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from tests.servers import wait_for
from tests.system.site import ROOT, SETTINGS_OF_THE_TEST_RUN

HERE = Path(__file__).parent
LITTER = ("config/.env", "competitions/var/brierpatch.sqlite3", "scoring/__pycache__/old.pyc")
NOT_INHERITED = (*SETTINGS_OF_THE_TEST_RUN, "PYTHON", "XDG_", "CELERY_", "GIT_", "SECRET_KEY")


def clean_environment():
    return {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}


def run(*command, cwd, env=None):
    """Its standard output."""
    env = env or clean_environment()
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def source_files():
    """Committed or not, but not ignored."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


def copy_checkout(folder):
    """A repository of the working tree, with ignored files lying about in it."""
    for name in (*source_files(), *LITTER):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"secret" if name in LITTER else (ROOT / name).read_bytes())
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "Copy the working tree"]):
        run(*git, *arguments, cwd=folder)
    return folder


def build(project, target, folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", target, "-d", folder, cwd=project)
    [built] = folder.iterdir()
    return built


class Installation:
    """A new environment and user. It borrows this environment's packages, so nothing is downloaded."""

    def __init__(self, folder, *requirements):
        self.bin, self.user_home, self.cwd = folder / "venv/bin", folder / "user", folder / "elsewhere"
        self.user_home.mkdir()
        self.cwd.mkdir()
        self.environment = clean_environment() | {"HOME": str(self.user_home), "BRIERPATCH_BEACON_URL": ""}
        self.processes = []
        venv.create(folder / "venv", symlinks=True)
        [self.packages] = folder.glob("venv/lib/python*/site-packages")
        (self.packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
        self.run("python", "-m", "pip", "install", *offline, "--no-cache-dir", "--no-compile", *requirements)

    def run(self, program, *arguments):
        return run(self.bin / program, *arguments, cwd=self.cwd, env=self.environment)

    def start(self, program, *arguments):
        """In the background. Its output is in the file `.log` of the process returned."""
        log = self.cwd.parent / f"process-{len(self.processes)}.log"
        with log.open("w") as output:
            command = [self.bin / program, *map(str, arguments)]
            process = subprocess.Popen(
                command, cwd=self.cwd, env=self.environment, stdout=output, stderr=output
            )
        process.log = log
        self.processes.append(process)
        return process

    def wait_for(self, condition, **options):
        """It gives up at once if a process has died."""

        def alive_and_true():
            assert all(process.poll() is None for process in self.processes), self.logs()
            return condition()

        return wait_for(alive_and_true, **options)

    def add_project(self, name):
        shutil.copytree(HERE / name, self.cwd, dirs_exist_ok=True)

    def logs(self):
        return "\n".join(f"{process.args}\n{process.log.read_text()[-6000:]}" for process in self.processes)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()
        print(self.logs())  # shown only beside a failure
