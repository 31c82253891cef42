"""The e-mail addresses in a list of people, as it is pasted or saved."""

import re

from scoring.kinds.text import INVISIBLE, BadValue

from ..tables.header import read_table
from ..tables.problems import FileError, quoted
from ..tables.source import Readable
from ..tables.table import CODE_FENCE

WORD = re.compile(r'[^\s,;|<>()"]+')
QUOTED_NAME = re.compile(r'"[^"]*"\s*(?=<)')  # it may hold an @ of its own
MAIL_HEADING = re.compile(r"e[-_ ]?mail|\bmail\b", re.IGNORECASE)
BRACKETED = re.compile(r"<([^<>@]*)>")


def addresses_in(text: str) -> list[str]:
    """The addresses in pasted text, without names or other columns.

    A line with no address is refused, so that nobody is left out unnoticed.
    """
    lines = [
        line for line in INVISIBLE.sub("", text).replace(CODE_FENCE, "").splitlines() if WORD.search(line)
    ]
    has_header = bool(lines) and _is_header(lines[0])
    addresses: list[str] = []
    for line in lines[has_header:]:
        words = [word.removeprefix("mailto:") for word in WORD.findall(QUOTED_NAME.sub("", line))]
        found = list(dict.fromkeys(word for word in words if "@" in word))
        if not found:
            raise BadValue(f"{quoted(line.strip())} has no e-mail address. Add one, or remove that line.")
        if has_header and len(found) > 1:
            raise BadValue(f"{quoted(line.strip())} has several addresses. Keep only the column to invite.")
        endings = tuple({"." + address.rpartition(".")[2] for address in found})
        if slips := BRACKETED.findall(line) + [
            each for each in words if "@" not in each and each.endswith(endings)
        ]:
            raise BadValue(f"{quoted(slips[0])} is not an e-mail address.")
        addresses += found
    return addresses


def read_roster(source: Readable) -> list[str]:
    """The addresses in a file, which need not have a header."""
    try:
        table = read_table(source, _lacks_address)
    except FileError as error:
        raise (
            BadValue("This file has no e-mail addresses.") if error.needs == {"columns"} else error
        ) from None
    rows = [table.written, *(cells for block in table.body for _, cells in block.rows())]
    if addresses := addresses_in(
        "\n".join("\t".join(" ".join(cell.split()) for cell in row) for row in rows)
    ):
        return addresses
    raise BadValue("There are no addresses under this file's header.")


def _lacks_address(row: list[str]) -> list[str]:
    cells = [cell for cell in row if not re.search(r"[;\t|]", cell)]  # or the delimiter is the wrong one
    return [] if any("@" in cell or _is_header(cell) for cell in cells) else ["a column of e-mail addresses"]


def _is_header(line: str) -> bool:
    return "@" not in line and bool(MAIL_HEADING.search(line))
