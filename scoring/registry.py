"""Every mechanism and option by name. Needs no torch."""

import reprlib
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from .errors import BadOption
from .mechanism import Mechanism
from .mechanisms import blend, elf, ftrl, peer_log, standard, womac
from .options import CHECKPOINTS, MIN_COVERAGE, MISSED_RULE, Option, Options

BUILT_IN = (
    standard.MECHANISM,
    womac.MECHANISM,
    blend.MECHANISM,
    elf.MECHANISM,
    ftrl.MECHANISM,
    peer_log.MECHANISM,
)
RECOMMENDED = blend.MECHANISM.name  # the default wherever there are questions
COMPARED = (womac.MECHANISM.name, RECOMMENDED)  # with the standard rule, unless an experiment names others
ENTRY_POINTS = "brierpatch.mechanisms"


@cache
def _load() -> tuple[dict[str, Mechanism], dict[str, Option]]:
    installed = sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name)
    by_name: dict[str, Mechanism] = {}
    options = {option.name: option for option in (MISSED_RULE, MIN_COVERAGE, CHECKPOINTS)}
    for mechanism in (*BUILT_IN, *(entry.load() for entry in installed)):
        if by_name.setdefault(mechanism.name, mechanism) is not mechanism:
            raise RuntimeError(f"Two installed mechanisms are named {mechanism.name}.")
        for option in mechanism.options:
            if options.setdefault(option.name, option) != option:
                raise RuntimeError(f"The {mechanism.name} mechanism redefines the option {option.name}.")
    return by_name, options


def mechanisms() -> dict[str, Mechanism]:
    return dict(_load()[0])


def all_options() -> dict[str, Option]:
    return dict(_load()[1])


def get(name: str) -> Mechanism:
    known = mechanisms()
    if name not in known:
        raise BadOption(
            "mechanism", f"There is no mechanism {reprlib.repr(name)}. Choose from {', '.join(known)}."
        )
    return known[name]


def clean_options(raw: Mapping[str, Any]) -> dict[str, Any]:
    """Every option as a JSON value, from typed text or JSON values. A blank takes the default."""
    known = all_options()
    for name in raw:
        if name not in known:
            raise BadOption(name, f"There is no option {reprlib.repr(name)}. Choose from {', '.join(known)}.")
    return {name: _clean(option, raw.get(name)) for name, option in known.items()}


def installed_options(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Without those of a mechanism whose package has been removed since they were stored."""
    return {name: value for name, value in stored.items() if name in all_options()}


def _clean(option: Option, raw: Any) -> Any:
    if raw is None or (isinstance(raw, str) and not raw.strip()):
        return option.default
    try:
        return option.parse(raw)
    except ValueError as wanted:
        raise BadOption(option.name, f"{option.name} must be {wanted}, not {reprlib.repr(raw)}.") from None


def check_kinds(mechanism: str | Mechanism, options: Options, kinds: Iterable[str]) -> None:
    """Raise BadOption unless the mechanism, with these options, can score questions of these kinds."""
    chosen, cleaned = get(mechanism) if isinstance(mechanism, str) else mechanism, clean_options(options)
    if cleaned["checkpoints"] > 1 and not chosen.takes_checkpoints:
        raise BadOption("checkpoints", f"{chosen.title} cannot score checkpoints.")
    if chosen.check_kinds:
        chosen.check_kinds(cleaned, set(kinds))
