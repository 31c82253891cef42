"""What the commands that take FORECASTS and QUESTIONS share."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Mapping
from typing import Any, Protocol
from zoneinfo import ZoneInfo

from django.core.management import CommandError

import scoring
from competitions.files import FileError, ReadOptions, TournamentFiles, read_tournament
from competitions.files.problems import counted
from competitions.files.source import CHOICES
from scoring import registry

HELP = {
    "scale": "Whether probabilities without a percent sign run to 1 or to 100.",
    "date_order": "Whether 8/9/2025 has the day or the month first.",
    "decimal": "The decimal mark in numbers such as 1,234 and 1.234.",
}


class Stream(Protocol):
    def write(self, text: str, /) -> object: ...


def add_reading_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("forecasts", metavar="FORECASTS", help="Forecasts, long or wide: CSV, TSV or XLSX.")
    parser.add_argument("questions", metavar="QUESTIONS", help="Questions and their outcomes.")
    parser.add_argument(
        "--timezone", type=_zone, default="UTC", help="The zone of times that name none (default: UTC)."
    )
    for name, choices in CHOICES.items():
        parser.add_argument(flag(name), choices=choices, help=HELP[name])


def read_from_arguments(options: Mapping[str, Any], stderr: Stream) -> TournamentFiles:
    reading = ReadOptions(options["timezone"], **{name: options[name] for name in CHOICES})
    try:
        files = read_tournament(options["forecasts"], options["questions"], reading)
    except FileError as error:
        hints = [
            f"To say which, add {' or '.join(f'{flag(name)} {choice}' for choice in CHOICES[name])}."
            for name in sorted(error.needs)
        ]
        raise CommandError("\n".join([f"{counted(error.total, 'problem')}:", str(error), *hints])) from None
    for note in files.notes:
        stderr.write(f"{note}\n")
    return files


def add_scoring_arguments(parser: ArgumentParser) -> None:
    for name, option in registry.all_options().items():
        text = f"{option.help} (default: {option.default})".replace("%", "%%")
        if isinstance(option.default, bool):
            parser.add_argument(flag(name), action=BooleanOptionalAction, help=text)
        else:
            parser.add_argument(flag(name), choices=option.choices or None, help=text)


def scoring_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The scoring options that were given, checked and parsed."""
    given = {name: options[name] for name in registry.all_options() if options.get(name) is not None}
    try:
        cleaned = registry.clean_options(given)
    except scoring.BadOption as error:
        raise CommandError(str(error).replace(error.option, flag(error.option), 1)) from None
    return {name: cleaned[name] for name in given}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ArgumentTypeError(f"{name!r} is not a time zone. Use a name such as Europe/Berlin.") from None
    return name
