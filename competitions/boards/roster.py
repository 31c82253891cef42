"""What hosts see of each entrant."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet
from django.utils import timezone

from scoring import registry

from ..models import Entrant, Forecast, Question, Scope, Submission, Tournament
from ..models.questions import has_opened
from ..people.access import EXCLUDED_STATUSES, Access
from ..people.entrants import answered_counts, contact_of
from .reading import LoadedRanking, current_board, newer_board_coming


@dataclass(frozen=True)
class RosterRow:
    entrant: Entrant
    contact: str
    answered: int  # questions, or a test set's submissions
    coverage: float  # of the questions that could be answered
    place: int | None  # on the private board under the official mechanism; for a lottery, as drawn
    score: float | None  # these two are on that board, so for a lottery they are of the odds
    rank: int | None


def roster_rows(access: Access, entrants: Sequence[Entrant]) -> list[RosterRow]:
    answerable = _answerable(access.tournament)
    questions = answerable.count() or 1
    if access.tournament.is_test_set:
        made = Submission.objects.filter(entrant__in=entrants).values_list("entrant")
        answered = dict(made.annotate(Count("pk")))
    else:
        answered = answered_counts(list(entrants), answerable)
    place_of, ranking = _places(access), _deciding_ranking(access)
    scores = ranking.scores_of([entrant.number for entrant in entrants]) if ranking else {}
    return [
        RosterRow(
            entrant,
            contact_of(entrant),
            answered.get(entrant.pk, 0),
            min(answered.get(entrant.pk, 0) / questions, 1),
            None if entrant.status in EXCLUDED_STATUSES else place_of(entrant.number),
            scores.get(entrant.number),
            ranking.rank_of(entrant.number) if ranking else None,
        )
        for entrant in entrants
    ]


def places_pending(access: Access) -> bool:
    """Whether a change has outdated the board that places come from."""
    tournament = access.tournament
    return not registry.get(tournament.mechanism).lottery and newer_board_coming(
        tournament, Scope.PRIVATE, current_board(access, Scope.PRIVATE)
    )


def _answerable(tournament: Tournament) -> QuerySet[Question]:
    """The questions that count for coverage.

    They have opened, are not annulled, and did not end before there was anyone to ask.
    """
    questions = tournament.questions.filter(has_opened(timezone.now())).exclude(resolution__annulled=True)
    first = tournament.entrants.aggregate(at=Min("joined_at"))["at"] or timezone.now()
    ended = Q(closes_at__lte=first) | Q(private=False, resolution__resolved_at__lte=first)
    unasked = questions.filter(ended, ~Exists(Forecast.objects.filter(question=OuterRef("pk"))))
    return questions.exclude(pk__in=unasked)


def _places(access: Access) -> Callable[[int], int | None]:
    """A function from an entrant's number to their place.

    Hosts pay prizes by it, so neither odds nor an outdated board may pass for places.
    """
    tournament = access.tournament
    if registry.get(tournament.mechanism).lottery:
        drawn = tournament.results.values_list("places", flat=True).first() or []
        return {number: place for place, number, _ in drawn}.get
    ranking = _deciding_ranking(access)
    return ranking.rank_of if ranking else lambda _: None


def _deciding_ranking(access: Access) -> LoadedRanking | None:
    tournament, board = access.tournament, current_board(access, Scope.PRIVATE)
    if board is None or (newer_board_coming(tournament, Scope.PRIVATE, board) and not tournament.sealed_at):
        return None
    return None if places_pending(access) else board.rankings[board.shown_mechanism(tournament.mechanism)]
