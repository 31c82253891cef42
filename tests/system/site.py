"""The standalone site as real processes, driven only from outside."""

import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.request import Request, urlopen

from tests.servers import spare_port, wait_for

ROOT = Path(__file__).resolve().parents[2]
SETTINGS_OF_THE_TEST_RUN = ("DJANGO_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL", "SITE_URL", "BRIERPATCH_")


class Site:
    def __init__(self, home, **environment):
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        self.port = spare_port()
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(SETTINGS_OF_THE_TEST_RUN)
        }
        self.environment = (
            inherited | {"BRIERPATCH_HOME": str(home), "BRIERPATCH_BEACON_URL": ""} | environment
        )
        self.processes = []

    def manage(self, *arguments, check=True):
        command = [sys.executable, "manage.py", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=ROOT, env=self.environment, capture_output=True, text=True, timeout=900
        )
        assert not (check and done.returncode), done.stderr
        return done

    def start(self, *arguments):
        """Run Python in the background. Its output is in the file `.log` of the process returned."""
        log = self.home / f"process-{len(self.processes)}.log"
        with log.open("w") as output:
            command = [sys.executable, *map(str, arguments)]
            process = subprocess.Popen(command, cwd=ROOT, env=self.environment, stdout=output, stderr=output)
        process.log = log
        self.processes.append(process)
        return process

    def serve(self):
        server = self.start("manage.py", "serve", "--port", self.port)
        wait_for(lambda: server.poll() is not None or "is running at" in server.log.read_text())
        assert server.poll() is None, server.log.read_text()
        return server

    def start_worker(self, queue="scoring"):
        name = f"{queue}{len(self.processes)}@test"
        return self.start("-m", "celery", "-A", "config.celery", "worker", "-Q", queue, "-n", name)

    def api(self, path, body=None, *, token=None, method=None):
        headers = {"Content-Type": "application/json"} | (
            {"Authorization": f"Bearer {token}"} if token else {}
        )
        data = None if body is None else json.dumps(body).encode()
        with urlopen(
            Request(f"{self.url}/api/v1/{path}", data, headers, method=method), timeout=90
        ) as response:
            return json.loads(response.read() or "null")

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        for process in self.processes:
            process.kill()
            process.wait()
            if failure:
                print(process.args, process.log.read_text()[-4000:], sep="\n")
