"""The tables in a JSON or JSON Lines file, in the layouts that programs export."""

import io
import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, count, islice
from typing import IO, Any

from competitions.core import limits

from .blocks import Rows

Spend = Callable[[int], None]  # takes bytes, and raises once there have been too many

VALUE_BYTES = 16  # that a parsed value counts for, since it takes far more memory than its text
CELL_BYTES = 2
TABLE_BYTES = 1_000
WRAPS = 100  # a list or object with more members than this is only a table, and holds no others

HELD_BYTES = 100 * limits.MEGABYTE  # the most that is parsed whole, counting each value as above
RECORD_CHARACTERS = 4 * limits.MEGABYTE  # the longest record of a larger file
FIRST_RECORDS = 100  # which give its headings
BETWEEN = re.compile(r"[\s,\]]*")

_decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def json_tables(file: IO[bytes], spend: Spend) -> Iterator[Rows]:
    """The rows of each table that the JSON could hold. A large file must be a list, or a record a line.

    Raises `ValueError` or `RecursionError` on bad JSON.
    """
    stream = io.TextIOWrapper(file, "utf-8-sig", "replace")
    parts, held = [], 0
    while held <= HELD_BYTES and (part := stream.read(RECORD_CHARACTERS)):
        values = VALUE_BYTES * sum(map(part.count, ",[{"))
        spend(values)
        parts.append(part)
        held += len(part) + values
    if held > HELD_BYTES:
        rest = iter(lambda: stream.read(RECORD_CHARACTERS), "")
        return iter([enumerate(_streamed_rows(_records(chain(parts, rest))), 1)])
    text = "".join(parts)
    try:
        whole = _decoder.decode(text)
    except ValueError:
        whole = [_decoder.decode(line) for line in text.split("\n") if line.strip()]
    return _tables(whole, spend)


def _records(parts: Iterator[str]) -> Iterator[Any]:
    """The members of one long list, or the values of JSON Lines."""
    text, at = next(parts).lstrip(), 0
    if text.startswith("[") and not re.match(r".*\]\s*\n\s*\[", text):
        at = 1
    while True:
        if len(text) - at < RECORD_CHARACTERS and (part := next(parts, "")):
            text, at = text[at:] + part, 0
        at = BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        if at < len(text):
            record, at = _decoder.raw_decode(text, at)
            yield record
        elif not (text := next(parts, "")):
            return
        else:
            at = 0


def _streamed_rows(records: Iterator[Any]) -> Iterator[list[str]]:
    rows = (_members(each) if isinstance(each, dict | list) else {0: each} for each in records)
    first = list(islice(rows, FIRST_RECORDS))
    headings = list(islice(dict.fromkeys(chain.from_iterable(first)), limits.COLUMNS))
    yield list(map(_text, headings))
    for row in chain(first, rows):
        yield [_text(row.get(each)) for each in headings]


def _tables(value: Any, spend: Spend) -> Iterator[Rows]:
    members = _members(_joined(value))
    inner = {key: _members(each) for key, each in members.items() if isinstance(each, dict | list)}
    yield _rows(inner or {key: {0: each} for key, each in members.items()}, spend)
    if inner and isinstance(value, dict) and len(inner) <= limits.COLUMNS:
        yield _rows(_transposed(inner), spend)
    if len(members) <= WRAPS:
        for key in inner:
            yield from _tables(members[key], spend)


def _members(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else dict(enumerate(value))


def _joined(value: Any) -> Any:
    """Join up pandas' `split` layout, which keeps headings and index apart from the rows.

    Anything else is returned as it is.
    """
    match value:
        case {"columns": [str(), *_] as columns, "data": [list(), *_] as data}:
            index = map(_text, value["index"]) if isinstance(value.get("index"), list) else count()
            rows = (
                dict(zip(map(_text, columns), row, strict=False)) for row in data if isinstance(row, list)
            )
            return dict(zip(index, rows, strict=False))
    return value


def _transposed(columns: dict[Any, dict[Any, Any]]) -> dict[Any, dict[Any, Any]]:
    rows: dict[Any, dict[Any, Any]] = {}
    for heading, column in columns.items():
        for key, cell in column.items():
            rows.setdefault(key, {})[heading] = cell
    return rows


def _rows(records: dict[Any, dict[Any, Any]], spend: Spend) -> Rows:
    """The records as a header and rows. Their keys make the first column, since they may be the ids."""
    headings = list(islice(dict.fromkeys(chain.from_iterable(records.values())), limits.COLUMNS))
    spend(TABLE_BYTES + CELL_BYTES * len(records) * len(headings))
    body = ([key, *map(record.get, headings)] for key, record in records.items())
    return enumerate((list(map(_text, row)) for row in chain([["", *headings]], body)), 1)


def _text(value: Any) -> str:
    """A cell's text.

    Numbers were parsed as text, so an `int` here is only a list index, and becomes empty.
    """
    return str(value) if isinstance(value, str | bool) else ""
