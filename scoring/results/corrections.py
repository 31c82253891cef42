"""What a correction must keep from the version before it, and what it changed."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..errors import Invalid, require, some
from .digest import digest_parts
from .seals import UNWRITTEN_DEFAULTS, Seal


def require_same_rules(before: Seal, after: Seal) -> None:
    terms, first = after.inputs.terms, before.inputs.terms.rules
    require(
        terms.rules.source == first.source, "A correction must keep the first seal's source of randomness."
    )
    require(
        (terms.rules.mechanism, terms.rules.scope) == (first.mechanism, first.scope)
        and first.checkpoints == terms.rules.checkpoints
        and (UNWRITTEN_DEFAULTS | first.options).items()
        <= (UNWRITTEN_DEFAULTS | terms.rules.options).items(),
        "A correction cannot change the mechanism, its options or the questions' scope.",
    )
    require(
        (terms.metric, terms.rules.finals) == (before.inputs.terms.metric, first.finals),
        "A correction cannot change the metric, or how many finals an entrant may have.",
    )
    require(
        (terms.rules.prizes, terms.rules.currency) == (first.prizes, first.currency),
        "A correction cannot change the prizes.",
    )


def require_same_field(board: NDArray[np.int64], after: Seal) -> None:
    """Format 1 drew each version again, so nobody on the earlier `board` could leave the draw."""
    terms = after.inputs.terms
    redrawn = np.intersect1d(board[0, board[1] > 0], [gone.entrant for gone in terms.exclusions])
    if terms.rules.source and redrawn.size:
        raise Invalid(f"Entrant {redrawn[0]} was in the draw, so pass over them and do not exclude them.")


def changes(before: Seal, after: Seal) -> Iterator[str]:
    """Phrases such as "changed the outcome of question 1, 4", for two seals that have been checked."""
    old, new = digest_parts(before.inputs, after.salt), after.parts  # under one salt, so that they compare
    numbers = defaultdict(list)
    for name in old | new:
        if old.get(name) != new.get(name):
            verb = "added" if name not in old else "changed" if name in new else "removed"
            kind, _, number = name.rpartition(" ")
            if number.isdigit():
                numbers[f"{verb} the {kind}"].append(int(number))
            else:
                yield f"{verb} the {name}"
    for phrase, listed in numbers.items():
        yield f"{phrase} {some(sorted(listed))}"
