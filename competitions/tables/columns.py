"""The names of columns, and the user's choice of which heading stands for which name."""

from collections.abc import Collection, Iterable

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
IGNORED = "(ignored)"  # stands in a header for a column that the user has dropped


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
    if absent := [heading for _, heading in choices if column_name(heading) not in present]:
        raise report.fatal(None, Unclear(f"No column is headed {listed(absent)}.", "columns"))


def renamed(header: list[str], choices: Iterable[tuple[str, str]], names: Collection[str]) -> list[str]:
    """The header, with the user's choices applied.

    Only `names`, the columns of this kind of file, can be chosen. A column that already had a chosen name is
    ignored.
    """
    chosen = {column_name(heading): name for name, heading in choices if name in (*names, IGNORE)}
    if not chosen:
        return header
    present = list(map(column_name, header))
    new = {chosen[old]: IGNORE for old in present if old in chosen} | chosen
    return [
        IGNORED if new.get(old) == IGNORE else new.get(old, heading)
        for old, heading in zip(present, header, strict=True)
    ]
