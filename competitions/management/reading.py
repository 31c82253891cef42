"""What the commands that take FORECASTS and QUESTIONS share."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.core.management import CommandError
from django.core.management.base import OutputWrapper

import scoring
from competitions.core.options_and_ranges import read_range
from competitions.formats.questions.files.tournament import TournamentFiles, read_tournament
from competitions.management.reporting import watching_if_slow
from competitions.tables.columns import read_column_choice
from competitions.tables.problems import FileError, Note, counted
from competitions.tables.source import CHOICES, ReadOptions, encoding_name
from scoring import registry
from scoring.kinds.text import BadValue
from scoring.lab.topics import MOST_TOPICS
from scoring.mechanisms.womac import BY_TOPIC

HELP = {
    "scale": "Whether probabilities without a percent sign run to 1 or to 100.",
    "date_order": "Whether dates such as 8/9/2025 and 25-09-08 have the day, the month or the year first.",
    "decimal": "The decimal mark in numbers such as 1,234 and 1.234.",
    "date_alone": "Which end of its day a date with no time means.",
    "same_name": "Whether a form's rows with one name are one person's updates, or different people.",
}
WAYS_TO_SAY = {
    "encoding": "--encoding NAME, such as cp1251, mac-roman or shift_jis",
    "columns": "--column NAME=HEADING for each column",
    "range": "--range LOW HIGH",
} | {name: " or ".join(f"--{name.replace('_', '-')} {each}" for each in CHOICES[name]) for name in CHOICES}


def add_reading_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "forecasts",
        metavar="FORECASTS",
        help="A table of forecasts in CSV, TSV or XLSX, or a folder or zip with one for each entrant.",
    )
    parser.add_argument(
        "questions",
        metavar="QUESTIONS",
        nargs="?",
        help="Questions and their outcomes, unless the forecasts have those.",
    )
    parser.add_argument(
        "--timezone", type=_zone, default="UTC", help="The zone of times that name none (default: UTC)."
    )
    for name, choices in CHOICES.items():
        parser.add_argument(flag(name), choices=choices, help=HELP[name])
    parser.add_argument(
        "--encoding", type=_argument(encoding_name), help="Of a file that is not UTF-8 (default: cp1252)."
    )
    parser.add_argument(
        "--column",
        type=_argument(read_column_choice),
        action="append",
        default=[],
        metavar="NAME=HEADING",
        help="Read the column with this heading as NAME, or drop it with ignore=HEADING. "
        "question=A+B joins two columns. Can be repeated.",
    )
    parser.add_argument(
        "--range",
        nargs=2,
        metavar=("LOW", "HIGH"),
        help="The range of each number whose question gives none.",
    )


def read_from_arguments(
    options: Mapping[str, Any], stderr: OutputWrapper, *, more_from: datetime | None = None
) -> TournamentFiles:
    chosen = {name: options[name] for name in ("timezone", "encoding", *CHOICES)}
    try:
        bounds = read_range(*options["range"]) if options["range"] else ()
    except BadValue as error:
        raise CommandError(f"--range: {error}") from None
    reading = ReadOptions(**chosen, columns=tuple(options["column"]), range=bounds)
    checkpoints = scoring_options(options).get("checkpoints", 1)
    try:
        with watching_if_slow("Reading", stderr) as progress:
            files = read_tournament(
                options["forecasts"],
                options["questions"],
                reading,
                more_from=more_from,
                checkpoints=checkpoints,
                progress=progress,
            )
    except FileError as error:
        raise CommandError(refusal_text(error, {})) from None
    for note in files.notes:
        hint = f" To say which, add {WAYS_TO_SAY[note.need]}." if isinstance(note, Note) and note.need else ""
        stderr.write(f"{note}{hint}\n")
    return files


def refusal_text(error: FileError, other_ways: dict[str, str]) -> str:
    hints = [f"To say which, add {(WAYS_TO_SAY | other_ways)[name]}." for name in sorted(error.needs)]
    return "\n".join([f"{error.at_least.capitalize()}{counted(error.total, 'problem')}:", str(error), *hints])


def add_scoring_arguments(parser: ArgumentParser) -> None:
    for name, option in registry.all_options().items():
        text = f"{option.help} (default: {option.default})".replace("%", "%%")
        if isinstance(option.default, bool):
            parser.add_argument(flag(name), action=BooleanOptionalAction, help=text)
        else:
            parser.add_argument(flag(name), choices=option.choices or None, help=text)


def add_topics_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--find-topics",
        type=int,
        metavar="N",
        help="For womac and blend: find up to N topics from the forecasts, and use them as --by-topic does.",
    )


def topics_to_find(
    options: Mapping[str, Any], mechanisms: Sequence[str], stderr: OutputWrapper
) -> int | None:
    """The number given to --find-topics, if any of these mechanisms has a use for topics."""
    if (count := options["find_topics"]) is None:
        return None
    if not 2 <= count <= MOST_TOPICS:
        raise CommandError(f"--find-topics must be from 2 to {MOST_TOPICS}, not {count}.")
    if options["by_topic"] is False:
        raise CommandError("--find-topics scores by topic, so it cannot go with --no-by-topic.")
    if any(BY_TOPIC in registry.get(name).options for name in mechanisms):
        return count
    stderr.write(f"--find-topics has no effect on {' or '.join(mechanisms)}.")
    return None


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


def _argument(read: Callable[[str], object]) -> Callable[[str], object]:
    """Wrap a parser for argparse, which shows an error's message only if it is an `ArgumentTypeError`."""

    def checked(text: str) -> object:
        try:
            return read(text)
        except ValueError as error:
            raise ArgumentTypeError(str(error)) from None

    return checked


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ArgumentTypeError(f"{name!r} is not a time zone. Use a name such as Europe/Berlin.") from None
    return name
