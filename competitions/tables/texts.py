"""Work on a whole column of text at once. Python sees only the distinct cells that need it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from scoring.kinds.text import BadValue

from .problems import MOST_PROBLEMS, Unclear

Key = TypeVar("Key")
T = TypeVar("T")
Texts: TypeAlias = pa.StringArray
Mask = NDArray[np.bool_]
Codes = NDArray[np.int32]  # each is a place in a list of distinct values
Places = NDArray[np.integer[Any]]

NO_VALUE = {"", "NA", "N/A", "n/a", "NULL", "null", "-", "–", "—"}  # as R, databases and people write a gap
SAMPLE = 20_000


def texts_of(strings: Iterable[str]) -> Texts:
    return pa.array(strings, pa.string())


def blanks(count: int) -> Texts:
    return pa.repeat(pa.scalar("", pa.string()), count)


def whole(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def as_numpy(array: pa.Array) -> NDArray[Any]:
    return array.to_numpy(zero_copy_only=False)


def matching(texts: Texts, pattern: str) -> Mask:
    """Which texts the pattern matches whole. It is in RE2's syntax, where `\\d` is only 0 to 9."""
    return as_numpy(pc.match_substring_regex(texts, rf"(?s)\A(?:{pattern})\z"))


def containing(texts: Texts, part: str) -> Mask:
    return as_numpy(pc.match_substring(texts, part))


def among(texts: Texts, choices: Iterable[str]) -> Mask:
    return as_numpy(pc.is_in(texts, value_set=texts_of(list(choices))))


def differing(first: Texts, second: Texts) -> Mask:
    return as_numpy(pc.not_equal(first, second))


def lengths(texts: Texts) -> NDArray[np.int32]:
    return as_numpy(pc.utf8_length(texts))


def has_value(texts: Texts) -> Mask:
    return ~among(texts, NO_VALUE)


def one_by_one(texts: Texts) -> Iterator[str]:
    """Without making Python strings of them all at once."""
    for top in range(0, len(texts), SAMPLE):
        yield from texts[top : top + SAMPLE].to_pylist()


def either(mask: Mask, first: Texts, second: Texts | str) -> Texts:
    return pc.if_else(mask, first, second)


def joined(columns: list[Texts], between: str) -> Texts:
    return pc.binary_join_element_wise(*columns, between)


def factorized(values: Texts | NDArray[Any]) -> tuple[Codes, pa.Array]:
    """Each value's code, and the distinct values in order of first sight."""
    encoded = whole(pc.dictionary_encode(values))
    return as_numpy(encoded.indices), encoded.dictionary


def compacted(texts: Texts) -> tuple[Codes, Texts]:
    """As `factorized`, but texts that seldom repeat each keep a code, since looking them up is slow."""
    sample = texts[:SAMPLE]
    if len(texts) > SAMPLE and len(pc.unique(sample)) > SAMPLE / 2:
        return np.arange(len(texts), dtype=np.int32), texts
    return factorized(texts)


def combined(first: Places, *others: Places) -> tuple[Codes, Places]:
    """A code for each distinct combination of these codes, and the place where each is first seen."""
    codes = first.astype(np.int32, copy=False)
    for other in others:
        if (other != other[:1]).any():
            codes = factorized(codes.astype(np.int64) * (other.max() + 1) + other)[0]
    firsts = first_places(codes)
    if len(firsts) <= codes.max(initial=-1):  # some are out of order, or unused
        firsts = first_places(codes := factorized(codes)[0])
    return codes, firsts


def first_places(codes: Codes) -> Places:
    """Where each code is first seen, given codes that were handed out in that order."""
    highest = np.maximum.accumulate(codes)
    return np.flatnonzero(np.append(highest[:1] >= 0, highest[1:] != highest[:-1]))


def first_filled(texts: Texts, codes: Codes, count: int) -> tuple[Texts, Places]:
    """For each code, the first of its texts that is not empty, or else an empty one. Also their places."""
    places = np.full(count, len(texts))
    filled = np.flatnonzero(lengths(texts))
    np.minimum.at(places, codes[filled], filled)
    return pa.concat_arrays([texts, blanks(1)]).take(places), places


def rewritten(texts: Texts, where: Mask, change: Callable[[str], str]) -> Texts:
    if not where.any():
        return texts
    codes, distinct = factorized(texts.filter(where))
    return pc.replace_with_mask(texts, where, texts_of(map(change, one_by_one(distinct))).take(codes))


def read_distinct(
    read: Callable[[Key], T], keys: Iterable[Key], codes: Codes, refuse: Callable[[int, ValueError], None]
) -> list[T | None]:
    """What `read` makes of each key, or None. `refuse` is told of each place whose code's key is refused.

    The keys are in order of first sight. `refuse` must report its place, which ends a file that is all wrong.
    """
    found: list[T | None] = []
    causes: dict[int, ValueError] = {}
    for code, key in enumerate(keys):
        try:
            found.append(read(key))
        except (BadValue, Unclear) as error:
            found.append(None)
            causes[code] = error
            if len(causes) == MOST_PROBLEMS:
                break
    try:
        for place in np.flatnonzero(np.isin(codes, list(causes))).tolist() if causes else ():
            refuse(place, causes[codes[place]])
    finally:
        causes.clear()  # their tracebacks lead back here, and would keep the whole file in memory
    return found
