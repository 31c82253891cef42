"""Results that anyone can recompute: `seal`, then `publish`, then `verify`. See docs/verifying.md."""

from .. import limits
from ..errors import Invalid
from ..finals import Finals
from ..subjects.questions import Question
from .beacon import QUICKNET, Beacon, Chain, NamedSource
from .bundles import Bundle, Superseded, publish
from .deciding import Result, decide, score_inputs
from .inputs import Exclusion, Inputs, Rules, Terms
from .prizes import Place
from .receipts import Forecast, PublicSeal, Receipt
from .seals import Seal, read_entrant, read_terms, seal
from .verifying import Verdict, verify

__all__ = [
    "QUICKNET",
    "Beacon",
    "Bundle",
    "Chain",
    "Exclusion",
    "Finals",
    "Forecast",
    "Inputs",
    "Invalid",
    "NamedSource",
    "Place",
    "PublicSeal",
    "Question",
    "Receipt",
    "Result",
    "Rules",
    "Seal",
    "Superseded",
    "Terms",
    "Verdict",
    "decide",
    "limits",
    "publish",
    "read_entrant",
    "read_terms",
    "score_inputs",
    "seal",
    "verify",
]
