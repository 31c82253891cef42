"""Stop a scoring run after it has read its revision and before it stores its boards, from outside."""

import os
from contextlib import contextmanager
from pathlib import Path

from tests.servers import wait_for

from ..site import ROOT


class Gate:
    def __init__(self, folder):
        self.folder = folder
        self.folder.mkdir(exist_ok=True)
        path = os.pathsep.join(map(str, [Path(__file__).parent, ROOT]))
        self.environment = {"GATE_FOLDER": str(folder), "PYTHONPATH": path}

    def hold(self, action):
        """Do something that queues a scoring run. Returns the id of the process where that run is held."""
        before = set(self.folder.glob("held-*"))
        (self.folder / "hold").touch()
        action()
        [held] = wait_for(lambda: set(self.folder.glob("held-*")) - before)
        return int(held.name.removeprefix("held-"))

    def release(self, pid):
        (self.folder / f"held-{pid}").unlink()

    @contextmanager
    def failing(self, *, questions):
        """Every run that scores this many questions raises an error."""
        marker = self.folder / f"fail-{questions}"
        marker.touch()
        yield
        marker.unlink()

    def open(self):
        for marker in self.folder.iterdir():
            marker.unlink()
