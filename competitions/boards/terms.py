"""A board's terms, read from the database."""

from dataclasses import replace
from typing import Any, cast

from scoring.results import Exclusion, Rules, Terms

from ..formats.base import format_of
from ..models import Board, Entrant, Scope, Tournament
from ..people.access import NOT_A_HOST
from ..people.entrants import barred_numbers


def current_terms(tournament: Tournament, scope: str = "all") -> Terms:
    """The terms as they are now, with every outcome that can be scored.

    Hold the tournament's lock if they must belong to one revision.
    """
    inactive = tournament.entrants.filter(NOT_A_HOST).exclude(status=Entrant.Status.ACTIVE).order_by("number")
    terms = Terms(
        slug=tournament.slug,
        title=tournament.title,
        rules=Rules(
            mechanism=tournament.mechanism,
            options=tournament.installed_options,
            scope=cast(Any, scope),
            prizes=tuple(tournament.prizes),
            currency=tournament.currency,
        ),
        questions=(),
        exclusions=tuple(Exclusion(*each) for each in inactive.values_list("number", "status")),  # type: ignore[arg-type]
        barred=tuple(barred_numbers(tournament)),
    )
    return format_of(tournament).with_current_subject(terms)


def terms_by_scope(tournament: Tournament) -> dict[str, Terms]:
    every = current_terms(tournament)
    final = replace(every.rules, scope=cast(Any, tournament.final_scope))
    return {
        Scope.PUBLIC: replace(
            every, questions=tuple(each for each in every.questions if not each.private), solution=None
        ),
        Scope.PRIVATE: replace(every, rules=final, exclusions=_outside_the_draw(tournament, every)),
    }


def stored_terms(board: Board) -> Terms:
    """The terms that a board was computed from, whatever has changed since then."""
    tournament = board.tournament
    terms = Terms(
        slug=tournament.slug,
        title=tournament.title,
        rules=Rules(mechanism=tournament.mechanism, options=board.options, scope="all"),
        questions=(),
        exclusions=tuple(Exclusion(number, "removed") for number in board.excluded),  # it keeps no reasons
        barred=tuple(board.barred),
    )
    return format_of(tournament).with_stored_subject(terms, board)


def _outside_the_draw(tournament: Tournament, terms: Terms) -> tuple[Exclusion, ...]:
    """The exclusions to apply to the private board.

    Whoever has been drawn in a lottery stays on its board, and is passed over instead.
    """
    seal = tournament.seals.first() if tournament.sealed_at else None
    if seal is None or not seal.is_lottery or (seal.version == 1 and seal.draw_is_open(seal.now())):
        return terms.exclusions
    undrawn = set(seal.board.excluded)
    return tuple(each for each in terms.exclusions if each.entrant in undrawn)
