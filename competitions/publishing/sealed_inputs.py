"""What goes into a seal. Secret until publication."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from django.db.models import Exists, OuterRef
from numpy.typing import NDArray

from scoring import results
from scoring.finals import Finals

from ..boards.reading import load_board
from ..boards.terms import current_terms
from ..formats.base import Points, format_of
from ..formats.capacity import is_overgrown, most_entrants
from ..models import Board, Forecast, Tournament


def terms_to_seal(tournament: Tournament, board: Board) -> results.Terms:
    """The terms of a tournament whose questions have all ended. A lottery's source is added later."""
    terms = current_terms(tournament, tournament.final_scope)
    passed_over = set(terms.excluded) - set(board.excluded)
    return replace(
        terms,
        exclusions=tuple(each for each in terms.exclusions if each.entrant not in passed_over),
        barred=tuple(board.barred),
        passed_over=tuple(sorted(passed_over)),
    )


def standing_table(
    tournament: Tournament, terms: results.Terms, still_working: Callable[[], None]
) -> tuple[NDArray[np.int64], NDArray[np.int32], Points, Finals | None]:
    """Entrant numbers, forecasts, the points of distributions and finals, as `results.Inputs` holds them."""
    entrants = sealed_entrants(tournament)
    return entrants, *format_of(tournament).sealed_forecasts(terms, entrants, still_working)


def board_agrees(board: Board, mechanism: str, recomputed: NDArray[np.int64]) -> bool:
    """Whether the board that pages show ranks everyone as a bundle's does."""
    stored = load_board(board.pk)
    entrants, ranks, answered, _ = recomputed
    shown = stored.rankings[stored.shown_mechanism(mechanism)].ranks
    # Whoever joined after the board was scored has no column on it.
    padding = (0, max(0, entrants.max(initial=0) + 1 - len(shown)))
    return np.array_equal(np.pad(shown, padding)[entrants], ranks) and np.array_equal(
        np.pad(stored.answered, padding)[entrants], answered
    )


def sealed_entrants(tournament: Tournament) -> NDArray[np.int64]:
    """The numbers of the entrants to seal: everyone, so that every receipt can be checked.

    If a bundle has no room for that, only those whose forecasts count.
    """
    if not is_overgrown(tournament):
        return np.arange(1, tournament.last_entrant_number + 1, dtype=np.int64)
    forecast = tournament.entrants.filter(Exists(Forecast.objects.filter(entrant=OuterRef("pk"))))
    excluded = tournament.private_board.excluded if tournament.private_board else []
    return np.setdiff1d(np.fromiter(forecast.values_list("number", flat=True), np.int64), excluded)


def surplus_entrants(tournament: Tournament) -> int:
    """How many entrants must be removed for the bundle to fit. Only release 0.1.0 let one grow so far."""
    return (
        max(0, len(sealed_entrants(tournament)) - most_entrants(tournament))
        if is_overgrown(tournament)
        else 0
    )
