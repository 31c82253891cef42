"""The arithmetic of every release, by the `scoring.VERSION` that its bundles name."""

from collections.abc import Callable
from functools import partial

from ..errors import require
from .deciding import Decision, decide

# To raise the version, point the old one at a `decide` that still gives the old scores, and add the new.
ENGINES: dict[int, Callable[..., Decision]] = {1: partial(decide, counts_idle=True), 2: decide}


def engine(version: int) -> Callable[..., Decision]:
    require(
        version in ENGINES,
        f"The bundle was scored by engine {version}, which this release lacks. Try a newer Brierpatch.",
    )
    return ENGINES[version]
