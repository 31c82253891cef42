"""Matching for search boxes. It is looser than `folded`, which decides if two names or keys are the same."""

import re
import unicodedata

from scoring.kinds.text import folded

ACCENTS = re.compile("[\u0300-\u036f]")  # other scripts' marks are vowels, or make another letter
PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})


def searchable(text: str) -> str:
    """The text without case or accents. `Entrant.folded_name` stores this, so a change needs a migration."""
    if text.isascii():
        return " ".join(text.lower().split())
    return folded(ACCENTS.sub("", unicodedata.normalize("NFKD", text))).translate(PLAIN_LETTERS)


def matches(search: str, *texts: str) -> bool:
    wanted = searchable(search)
    return any(wanted in searchable(text) for text in texts)
