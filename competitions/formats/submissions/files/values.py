"""A column of targets or predictions as float64, under any metric but `brier`."""

import math
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pyarrow.compute as pc

from competitions.tables.number_columns import Quantities, as_chances, probabilities
from competitions.tables.numerals import read_probability
from competitions.tables.problems import quoted
from competitions.tables.source import ReadOptions
from competitions.tables.table import Table
from competitions.tables.texts import (
    NO_VALUE,
    Places,
    Texts,
    as_numpy,
    compacted,
    containing,
    factorized,
    one_by_one,
    read_distinct,
    texts_of,
)
from scoring.grid import Floats
from scoring.kinds import Shape
from scoring.kinds.text import BadValue, plain
from scoring.metric import Metric

from .classes import Classes

Refuse = Callable[[int, ValueError], None]  # is told of each row that is at fault, and must report it


class Values:
    """Reads these `rows` of a table. A cell that is refused gets 0, and a blank gets NaN if it may be one."""

    def __init__(self, table: Table, rows: Places, metric: Metric, shape: Shape, *, blanks: bool) -> None:
        self.table, self.rows, self.metric, self.shape, self.blanks = table, rows, metric, shape, blanks
        self.classes = Classes(shape)

    def labels(self, texts: Texts, refuse: Refuse) -> Floats:
        """The places of classes or grades."""
        texts = self._chosen(texts)
        places = pc.index_in(texts, value_set=texts_of(self.classes.names))
        return self._completed(as_numpy(places).astype(np.float64), texts, self.classes.read, refuse)

    def numbers(self, texts: Texts, refuse: Refuse, decimal: str | None) -> Floats:
        """Amounts, or scores whose order is all that counts."""
        texts, metric = self._chosen(texts), self.metric
        codes, distinct = compacted(texts)
        quantities = Quantities(distinct, codes, self.table.lines[self.rows], self.table, decimal)

        def read(text: str) -> float:
            if metric.gives == "scores" and text.endswith("%"):
                number = float(_fraction(text))
            else:
                number = self._number_or_class(text, quantities.read)
            if not math.isfinite(number):
                raise BadValue(f"{quoted(text)} is not a finite number.")
            if number < metric.least:
                raise BadValue(
                    f"{quoted(text)} is out of range: {metric.title} takes nothing below {metric.least:g}."
                )
            return number

        found = quantities.floats()[codes]
        found[np.isinf(found) | (found < metric.least)] = np.nan
        return self._completed(found, texts, read, refuse)

    def chances(self, texts: Texts, refuse: Refuse) -> Floats:
        def read(text: str) -> float:
            if not 0 <= (chance := self._number_or_class(text, _fraction)) <= 1:
                raise BadValue(
                    f"{plain(_fraction(text))} is out of range: a probability must be from 0 to 1."
                )
            return chance

        codes, distinct = compacted(texts := self._chosen(texts))
        return self._completed(as_chances(*probabilities(distinct))[codes], texts, read, refuse)

    def _number_or_class(self, text: str, read: Callable[[str], Decimal]) -> float:
        """Where a number is for Yes, the name of either class can stand for 0 or 1."""
        try:
            return float(read(text))
        except BadValue:
            with suppress(BadValue):
                if self.shape.kind == "binary":
                    return self.classes.read(text)
            raise

    def _chosen(self, texts: Texts) -> Texts:
        return texts if len(self.rows) == len(texts) else texts.take(self.rows)

    def _completed(self, found: Floats, texts: Texts, read: Callable[[str], float], refuse: Refuse) -> Floats:
        """`found`, with each cell that could not be read in bulk read alone."""

        def read_cell(text: str) -> float:
            if text not in NO_VALUE:
                return read(text)
            if not self.blanks:
                raise BadValue("Every row needs a prediction.")
            return math.nan

        odd = np.flatnonzero(np.isnan(found))
        codes, distinct = factorized(texts.take(odd))
        values = read_distinct(
            read_cell, one_by_one(distinct), codes, lambda at, error: refuse(int(self.rows[odd[at]]), error)
        )
        found[odd] = np.array([each or 0 for each in values], np.float64)[codes]
        return found


def float_targets(
    metric: Metric,
    table: Table,
    rows: Places,
    shape: Shape,
    texts: Texts,
    options: ReadOptions,
    refuse: Refuse,
) -> Floats:
    values = Values(table, rows, metric, shape, blanks=True)
    return values.numbers(texts, refuse, options.decimal) if shape.has_range else values.labels(texts, refuse)


def _fraction(text: str) -> Decimal:
    number, is_percent = read_probability(text)
    return number.scaleb(-2) if is_percent else number


def decimal_mark(table: Table, texts: Texts, options: ReadOptions) -> str | None:
    """A program wrote this file, so between commas a point is its decimal mark."""
    return options.decimal or (
        "point" if table.delimiter == "," and not containing(texts, ",").any() else None
    )
