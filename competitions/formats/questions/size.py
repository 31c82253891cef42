"""How much of a result's bundle the questions take."""

from competitions.models import Tournament
from scoring.kinds import KINDS
from scoring.results import limits as bundle_limits

from ..capacity import most_entrants

DISTRIBUTION_CELLS = 1_000  # its points can take as much of a bundle as this many numbers


def bundle_rows(tournament: Tournament) -> int:
    shapes = tournament.questions.values_list("kind", "options")
    widths = (DISTRIBUTION_CELLS if KINDS[kind].has_points else len(options) or 1 for kind, options in shapes)
    return sum(widths) * tournament.checkpoints


def most_bundle_rows(tournament: Tournament) -> int:
    return tournament.last_question_number * DISTRIBUTION_CELLS * tournament.checkpoints


def too_large_message(tournament: Tournament, too_many_rows: bool) -> str:
    if too_many_rows:
        reason = (
            f"Its questions times its checkpoints can be at most {bundle_limits.ROWS:,}, counting each "
            f"option of a choice as one and a distribution as {DISTRIBUTION_CELLS:,}."
        )
    else:
        reason = (
            f"It would have room for {most_entrants(tournament):,} entrants, and "
            f"{tournament.last_entrant_number:,} have entered. Distributions and checkpoints take most room."
        )
    return f"That would make this tournament too large to publish. {reason}"
