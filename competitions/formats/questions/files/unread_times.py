"""A column of times that nothing reads may say which forecasts are late, so it is never just ignored."""

import re
from collections.abc import Collection

import numpy as np

from competitions.tables.columns import IGNORED
from competitions.tables.problems import Unclear, quoted
from competitions.tables.table import Table
from competitions.tables.texts import factorized, has_value
from competitions.tables.times import SERIAL, UNIX

ROWS_SEARCHED = 5_000
# 21.03.2025, 2025年3月21日, 21 mars 2025 or March 21st, 2025
DATE = re.compile(
    r"(?:[^\W\d]+\.?,? )?(?:\d{1,4}[-/.年] ?\d\d?[-/.月] ?\d"
    r"|\d\d?(?:\.|th|st|nd|rd)?[ -][^\W\d]{3,9}\.?,?[ -]\d\d"
    r"|[^\W\d]{3,9}\.? \d\d?(?:th|st|nd|rd)?,? \d{4})|20\d\d[01]\d[0-3]\d(?:T\d|$)"
)
# Under such a heading, less is needed to pass for a time: 45738, 22 March or 17:30.
TIME_HEADING = re.compile(r"time|date|deadline|clos|cut_?off|expir|resol|when|(?:^|_)(?:at|due|ends?)$")
PART_OF_A_TIME = re.compile(r"\d[:/]\d|\d ?[ap]m|\d(?:th|st|nd|rd)? [^\W\d]{3}|[^\W\d]{3}\.? \d")


def refuse_unread_times(table: Table, known: Collection[int | None], read_as: str) -> None:
    """Report any column that holds times and is not read.

    `known` are the columns that are read or safe to leave, and `read_as` is the name that the message
    suggests.
    """
    unread = [at for at, heading in enumerate(table.header) if at not in known and heading != IGNORED]
    for at in unread:
        heading, texts = table.header[at], table.column(at, ROWS_SEARCHED)
        hinted, (codes, distinct) = bool(TIME_HEADING.search(table.names[at])), factorized(texts)
        times = np.array([_is_time(text, hinted) for text in distinct.to_pylist()], bool)[codes]
        if times.sum() > (0 if hinted else has_value(texts).sum() / 2):
            line, text = int(table.lines[times.argmax()]), texts[times.argmax()].as_py()
            way_out = f"Say what it is, such as “{read_as}={heading}”, or drop it with “ignore={heading}”."
            cause = (
                f"{quoted(text)} looks like a time, and this column is not read, so late forecasts could "
                f"count. {way_out if heading else 'Give it a heading, or remove it.'}"
            )
            table.report.add(line, heading, Unclear(cause, "columns"))


def _is_time(text: str, hinted: bool) -> bool:
    if DATE.match(text) or UNIX.fullmatch(text):
        return True
    return hinted and len(text) < 30 and bool(SERIAL.fullmatch(text) or PART_OF_A_TIME.search(text))
