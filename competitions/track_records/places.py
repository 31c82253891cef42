"""Where an entry came in a result, or stands so far."""

from dataclasses import dataclass
from functools import lru_cache

from ..boards.reading import load_board
from ..models import Tournament
from ..publishing.results import final_places
from .entries import Entry


@dataclass(frozen=True)
class Place:
    place: int | None  # None if it is unranked, or was not drawn
    ranked: int
    final: bool  # otherwise it is the rank on the public board
    drawn: bool = False  # by a lottery


@lru_cache(maxsize=10_000)
def place_of(entry: Entry) -> Place | None:
    """None until there is a board that everyone may see, and for a disqualified entry."""
    if entry.is_disqualified:
        return None
    if entry.version and (final_place := final_places(Tournament.objects.get(pk=entry.tournament))):
        final = final_place(entry.number)
        return Place(final.place, final.ranked, final=True, drawn=final.drawn)
    board = load_board(entry.public_board) if entry.public_board else None
    if board is None or not board.question_count:
        return None
    ranking = board.rankings[board.shown_mechanism(entry.mechanism)]
    return Place(ranking.rank_of(entry.number), ranking.ranked, final=False)
