"""Results gathered block by block."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor


class Ledger:
    """Takes one tensor a block, in working order, and gives one array in the sheet's order.

    It copies into one allocation. Small tensors kept from every block would pin the large freed ones
    between them, and the process would grow by hundreds of megabytes.
    """

    def __init__(self, order: NDArray[np.int64]) -> None:
        self._order, self._filled = order, 0
        self._entries: Tensor | None = None

    def add(self, part: Tensor) -> None:
        if self._entries is None:
            self._entries = part.new_zeros(len(self._order), *part.shape[1:])
        start, self._filled = self._filled, self._filled + part.shape[0]
        self._entries[start : self._filled] = part

    def read(self) -> NDArray[Any]:
        if self._entries is None:
            return np.zeros(0, np.int64)
        entries = self._entries.cpu().numpy()
        in_order = (self._order[1:] > self._order[:-1]).all()
        return entries if in_order else entries[np.argsort(self._order)]
