"""How sure a board is, and who on it looks alike. See docs/uncertainty.md."""

from .chances import Odds, odds
from .resampling import Uncertainty, bootstrap
from .review import Group, lookalikes

__all__ = ["Group", "Odds", "Uncertainty", "bootstrap", "lookalikes", "odds"]
