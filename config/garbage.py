"""Frees what finished requests and runs leave behind.

Python collects garbage by the count of objects, whatever their size. A request that held a whole file leaves
only a few, so hundreds of files would stay in memory first. Our servers therefore collect between jobs.
"""

import gc
import importlib
import time
from typing import Any

LEAST_GAP_SECONDS = 0.25  # of CPU time, since a server that does nothing makes no garbage
GAP_IN_COLLECTIONS = 25  # so that collecting takes at most a 25th of the CPU time

_due_at = 0.0


def load_for_good(module: str) -> None:
    """Import it, and let collections pass over all that is loaded so far, which makes them quick."""
    importlib.import_module(module)
    gc.freeze()


def collect_if_due(**_: Any) -> None:
    global _due_at
    if time.process_time() >= _due_at:
        began = time.thread_time()
        gc.collect()
        took = time.thread_time() - began
        _due_at = time.process_time() + max(LEAST_GAP_SECONDS, GAP_IN_COLLECTIONS * took)
