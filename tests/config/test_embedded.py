import json

import pytest

from tests.system.site import Site

LISTENING = """
import json, os, time
from config.embedded import WakingTransport, embedded_workers

asked = []

def get(self, queue, timeout=None, get=WakingTransport.Channel._get):
    asked.append(queue)
    return get(self, queue, timeout)

WakingTransport.Channel._get = get
with embedded_workers():
    while min(map(asked.count, ["scoring", "background"])) < 2:
        time.sleep(0.1)
    print(json.dumps(sorted(set(asked))), flush=True)
os._exit(0)
"""


@pytest.mark.heavy
def test_a_worker_sleeps_on_no_queue_but_its_own_so_that_no_run_waits_for_it_to_wake(tmp_path):
    site = Site(tmp_path)
    site.manage("migrate")
    printed = site.manage("shell", "--no-imports", "--command", f"exec({LISTENING!r}, {{}})").stdout
    assert json.loads(printed) == ["background", "scoring"]
