"""Stored predictions are bare cells, so they mean something only under solutions of one layout."""

import numpy as np

from .files.solution import SolutionFile


def same_layout(one: SolutionFile, other: SolutionFile) -> bool:
    same_rows = one.ids == other.ids and np.array_equal(one.usage, other.usage)
    same_cells = one.scored.metric.name == other.scored.metric.name and one.scored.width == other.scored.width
    return same_rows and same_cells and one.shape == other.shape
