"""Scores forecasts as pure functions of their arguments, apart from any site or database.

Importing this package does not import torch; the first score does.
"""

import os

from . import registry
from .crowd import crowd_forecast
from .engine import question_losses, score, score_all, score_sheet
from .errors import BadOption, Refused
from .scores import Scores

# Idle threads that spin make scoring many times slower whenever something else wants a core, as a
# web server does. torch reads this as it loads, and a setting of the operator's own is kept.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

# Names the arithmetic behind published results. Raise it with any change that could move a score.
VERSION = 2

__all__ = [
    "VERSION",
    "BadOption",
    "Refused",
    "Scores",
    "crowd_forecast",
    "question_losses",
    "registry",
    "score",
    "score_all",
    "score_sheet",
]
