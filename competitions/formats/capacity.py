"""A tournament may grow only as far as it can still be published."""

from scoring.kinds import KINDS
from scoring.results import limits as bundle_limits

from ..core import limits
from ..core.errors import Conflict
from ..models import Solution, Tournament

DISTRIBUTION_CELLS = 1_000  # its points can take as much of a bundle as this many numbers
TIGHT = 2_000  # entrants: hosts are told of any cap below this, however few have joined


def require_capacity(tournament: Tournament) -> None:
    """Call in the transaction that has just made it larger, holding the row's lock."""
    too_long = _most_rows(tournament) > bundle_limits.ROWS and _rows(tournament) > bundle_limits.ROWS
    if not (too_long or is_overgrown(tournament)):
        return
    if tournament.is_test_set:
        raise Conflict(
            "full",
            "That would make this test set too large to publish. Its public and private rows times its "
            f"classes can be at most {bundle_limits.ROWS:,}. Times its entrants, they can be at most "
            f"{bundle_limits.CELLS:,}.",
        )
    if too_long:
        reason = (
            f"Its questions times its checkpoints can be at most {bundle_limits.ROWS:,}, counting each "
            f"option of a choice as one and a distribution as {DISTRIBUTION_CELLS:,}."
        )
    else:
        reason = (
            f"It would have room for {most_entrants(tournament):,} entrants, and "
            f"{tournament.last_entrant_number:,} have entered. Distributions and checkpoints take most room."
        )
    raise Conflict("full", f"That would make this tournament too large to publish. {reason}")


def entrant_cap(tournament: Tournament) -> int | None:
    """The most entrants that it takes, if that is few enough or near enough for its hosts to be told."""
    cap = min(most_entrants(tournament), limits.ENTRANTS)
    return cap if cap < TIGHT or cap <= 2 * tournament.last_entrant_number else None


def most_entrants(tournament: Tournament) -> int:
    return bundle_limits.CELLS // max(_rows(tournament), 1)


def is_overgrown(tournament: Tournament) -> bool:
    """Whether a bundle is too small for everyone who ever entered."""
    entrants = tournament.last_entrant_number
    return entrants * _most_rows(tournament) > bundle_limits.CELLS and entrants > most_entrants(tournament)


def _rows(tournament: Tournament) -> int:
    """The numbers that a bundle has for each entrant."""
    if tournament.is_test_set:
        return (
            Solution.objects.filter(pk=tournament.test_set.solution_id)
            .values_list("cells", flat=True)
            .first()
            or 0
        )
    shapes = tournament.questions.values_list("kind", "options")
    widths = (DISTRIBUTION_CELLS if KINDS[kind].has_points else len(options) or 1 for kind, options in shapes)
    return sum(widths) * tournament.checkpoints


def _most_rows(tournament: Tournament) -> int:
    """It spares most tournaments a query."""
    if tournament.is_test_set:
        return _rows(tournament)
    return tournament.last_question_number * DISTRIBUTION_CELLS * tournament.checkpoints
