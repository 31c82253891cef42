"""A person's names and addresses in text that others wrote."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import QuerySet


def mentions_of(names: Iterable[str]) -> re.Pattern[str]:
    """A pattern that finds any of these names as whole words, so that “Al” is not found in “Alpha”."""
    longest_first = sorted(filter(None, names), key=len, reverse=True)
    return re.compile(rf"(?<!\w)({'|'.join(map(re.escape, longest_first)) or '(?!)'})(?!\w)", re.IGNORECASE)


def replace_mentions(
    rows: QuerySet[Any],
    field: str,
    names: Sequence[str],
    by: str,
    *,
    count: int = 0,
    others: Iterable[str] = (),
) -> None:
    """Replace these names in one field of each row.

    `others` are other people's names, so that erasing “Sam” leaves “Sam Lee” whole.
    """
    own = mentions_of(names)
    mentions = mentions_of([*names, *filter(own.search, others)])

    def replacement(found: re.Match[str]) -> str:
        return by if own.fullmatch(found[0]) else found[0]

    for pk, text in list(rows.exclude(**{field: ""}).values_list("pk", field)):
        if (changed := mentions.sub(replacement, text, count)) != text:
            rows.filter(pk=pk).update(**{field: changed})
