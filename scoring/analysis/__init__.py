"""How sure a board is, and who on it looks alike. See docs/uncertainty.md."""

from ..mechanism import Odds
from .chances import odds
from .finals_resampling import bootstrap_finals
from .finals_review import compare_finals
from .resampling import Uncertainty, bootstrap
from .review import Comparison, Group, compare_entrants, lookalikes

__all__ = [
    "Comparison",
    "Group",
    "Odds",
    "Uncertainty",
    "bootstrap",
    "bootstrap_finals",
    "compare_entrants",
    "compare_finals",
    "lookalikes",
    "odds",
]
