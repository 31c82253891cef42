"""What goes into a seal. Secret until publication."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef
from numpy.typing import NDArray

from scoring import results
from scoring.grid import MISSED

from ..boards.reading import load_board
from ..boards.terms import current_terms
from ..formats.capacity import is_overgrown, most_entrants
from ..formats.questions.forecasts.gathering import gather_rows, standing_packed, stored_rows
from ..formats.submissions.submissions import gather_finals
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
) -> tuple[NDArray[np.int64], NDArray[np.int32], dict[int, dict[int, str]]]:
    """Entrant numbers, their forecasts, and the points of distributions, as `results.Inputs` holds them."""
    entrants, points = sealed_entrants(tournament), {}
    if terms.solution:
        return entrants, gather_finals(tournament, entrants, np.arange(terms.rows)), {}
    forecasts = np.full((terms.rows, len(entrants)), MISSED, np.int32)
    questions, top = {question.number: question for question in tournament.questions.all()}, 0
    for sealed in terms.questions:
        assert sealed.cutoff
        question = questions[sealed.number]
        rows: NDArray[Any] | None
        if sealed.shape.has_points:
            packed, rows = standing_packed(question, terms.moments(sealed))
            still_working()
        elif (rows := stored_rows(question, sealed.cutoff, terms.rules.checkpoints)) is None:
            rows = gather_rows({question: terms.moments(sealed)})[sealed.number]
            still_working()
        own, known = forecasts[top : top + len(rows)], entrants[entrants < rows.shape[1]]
        own[:, : len(known)], top = rows[:, known], top + len(rows)
        if sealed.shape.has_points:
            used = np.unique(own[own != MISSED])  # a forecast that never stood must leave no trace
            own[own != MISSED] = np.searchsorted(used, own[own != MISSED])
            points[sealed.number] = dict(enumerate(packed[number] for number in used))
    return entrants, forecasts, points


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
