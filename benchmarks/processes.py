"""What a whole Python process costs."""

import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

MANAGE = Path(__file__).parent.parent / "manage.py"
BARE = ("-c", "import django.core.management, torch")  # what any command that scores must load
# A small process starts it, because a child's peak memory begins at its parent's.
WATCH = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


class Cost(NamedTuple):
    seconds: float  # of CPU time
    peak: float  # bytes


def cost(arguments: tuple[object, ...], environment: Mapping[str, str] | None = None) -> Cost:
    command = [sys.executable, "-c", WATCH, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert not done.returncode, done.stderr
    return Cost(*map(float, done.stdout.split()))


def costs(*commands: tuple[object, ...], repeats: int) -> list[Cost]:
    """The least of each. They take turns, so that a busy spell falls on all of them."""
    runs = [list(map(cost, commands)) for _ in range(repeats)]
    return [min(each) for each in zip(*runs, strict=True)]
