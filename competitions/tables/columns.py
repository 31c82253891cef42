"""The names of columns, and the user's choice of which heading stands for which name."""

from collections.abc import Collection, Iterable
from itertools import chain, repeat

from scoring.kinds.text import folded

from .problems import Report, Unclear, listed, quoted

TIME_COLUMNS = ("opens_at", "closes_at", "known_at", "resolved_at")
QUESTION_COLUMNS = (
    "question",
    "title",
    "outcome",
    "hosts_only_outcome",
    "options",
    "lower",
    "upper",
    "kind",
    "axis",
    "unit",
    "private",
    "topic",
    "description",
    *TIME_COLUMNS,
)
FORECAST_COLUMNS = (
    "forecaster",
    "name",
    "email",
    "group",
    "question",
    "option",
    "probability",
    "quantile",
    "value",
    "made_at",
    "reasoning",
)
SAVED_COLUMN = "saved_so_far"  # in the template, for the entrant to read
IGNORE = "ignore"
NAMES = tuple(dict.fromkeys((*FORECAST_COLUMNS, *QUESTION_COLUMNS, "source", IGNORE)))
# What pandas and R call the column of row numbers that they add.
ROW_NUMBERS = ("", "unnamed: 0", "...1")
IGNORED = "(ignored)"  # stands in a header for a column that the user has dropped
JOINED_BY = "/"  # between the parts of a key that is spread over several columns


def column_name(heading: str) -> str:
    # A spreadsheet that opens our UTF-8 as Western text turns its byte order mark into these letters.
    return folded(heading.removeprefix("ï»¿")).replace(" ", "_").replace("-", "_")


def read_column_choice(text: str) -> tuple[str, str]:
    """The two sides of NAME=HEADING."""
    name, _, heading = (part.strip() for part in text.partition("="))
    if column_name(name) not in NAMES or not heading:
        raise ValueError(f"{quoted(text)} is not NAME=HEADING, where NAME is one of {', '.join(NAMES)}.")
    return column_name(name), heading


def check_column_choices(report: Report, choices: Iterable[tuple[str, str]], headings: Iterable[str]) -> None:
    """Refuse a choice that names no heading in the file. A mistyped one would otherwise do nothing."""
    present = set(map(column_name, headings))
    if absent := [heading for _, heading in choices if not _headings_meant(heading, present)]:
        raise report.fatal(None, Unclear(f"No column is headed {listed(absent)}.", "columns"))


def renamed(header: list[str], choices: Iterable[tuple[str, str]], names: Collection[str]) -> list[str]:
    """The header, with the user's choices applied.

    Only `names`, the columns of this kind of file, can be chosen. A column that already had a chosen name is
    ignored. Of columns that are joined, the first takes the name.
    """
    if not (choices := [(name, heading) for name, heading in choices if name in (*names, IGNORE)]):
        return header
    present, chosen = list(map(column_name, header)), dict[str, str]()
    for name, heading in choices:
        chosen |= dict(zip(_headings_meant(heading, present), chain([name], repeat(IGNORE)), strict=False))
    new = dict.fromkeys(chosen.values(), IGNORE) | chosen
    return [
        IGNORED if new.get(old) == IGNORE else new.get(old, heading)
        for old, heading in zip(present, header, strict=True)
    ]


def joined_columns(
    header: list[str], choices: Iterable[tuple[str, str]], names: Collection[str]
) -> dict[int, list[int]]:
    """The columns that a choice such as question=location+horizon joins, by the first of them."""
    present = list(map(column_name, header))
    meant = (_headings_meant(heading, present) for name, heading in choices if name in names)
    return {present.index(parts[0]): list(map(present.index, parts)) for parts in meant if parts[1:]}


def _headings_meant(heading: str, present: Collection[str]) -> list[str]:
    """The one heading that a choice names, or else the several that it joins with +, or else none."""
    ways = [column_name(heading)], [column_name(part) for part in heading.split("+")]
    return next((way for way in ways if all(part and part in present for part in way)), [])
