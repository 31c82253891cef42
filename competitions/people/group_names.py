"""What a group may be called. The file readers use this, so it needs no database."""

from collections.abc import Iterable

from scoring.kinds.text import INVISIBLE, folded

from ..core import limits
from ..core.errors import Invalid
from ..tables.problems import CONTROL, quoted


def tidy_name(name: str) -> str:
    return " ".join(CONTROL.sub(" ", INVISIBLE.sub("", name)).split())


def clean_groups(given: Iterable[str]) -> list[str]:
    """The names without blanks or repeats. Of those that differ only in case, the first is kept."""
    names: dict[str, str] = {}
    for name in given:
        if key := folded(tidy := tidy_name(name)):
            names.setdefault(key, tidy)
    if len(names) > limits.GROUPS:
        raise Invalid("too_many", f"A tournament can have at most {limits.GROUPS} groups.", item="groups")
    if long := [name for name in names.values() if len(name) > limits.GROUP_LENGTH]:
        message = f"{quoted(long[0])} is too long for a group. Use at most {limits.GROUP_LENGTH} characters."
        raise Invalid("too_long", message, item="groups")
    return list(names.values())
