"""Published results, with today's names put to their numbers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import Http404

from ..boards.reading import load_board, rounded_score
from ..core.wording import money_texts
from ..formats.base import format_of
from ..models import Entrant, Result, Tournament

NAMED = 8  # of those who share a place, where there is no room for all


@dataclass(frozen=True)
class Placing:
    place: int
    number: int
    name: str
    is_bot: bool
    cents: int
    prize: str
    public_rank: int | None  # on the public board at sealing, under the same mechanism

    @property
    def movement(self) -> int | None:
        return None if self.public_rank is None else self.public_rank - self.place


@dataclass(frozen=True)
class Step:
    """Those who share a place."""

    place: int
    placings: list[Placing]
    more: int  # who are not named
    uneven_prize: str  # their total, if it does not divide into equal cents


def results_of(tournament: Tournament) -> QuerySet[Result]:
    """A tournament's published results, newest first."""
    return tournament.results.select_related("seal", "bundle").defer("seal__public_part")


def result_numbered(tournament: Tournament, version: int) -> Result:
    result = results_of(tournament).filter(version=version).first()
    if result is None:
        raise Http404("No such result.")
    return result


def names_of(tournament: Tournament, numbers: Iterable[int]) -> dict[int, str]:
    return dict(tournament.entrants.filter(number__in=list(numbers)).values_list("number", "name"))


def placings(result: Result, places: Sequence[Sequence[int]]) -> list[Placing]:
    """The given rows of `result.places`, each with its name, prize and public rank."""
    entrants = result.tournament.entrants.filter(number__in=[number for _, number, _ in places])
    names = {
        number: (name, is_bot) for number, name, is_bot in entrants.values_list("number", "name", "is_bot")
    }
    board = load_board(result.seal.public_board_id) if result.seal.public_board_id else None
    public = board.rankings[board.shown_mechanism(result.mechanism)] if board else None
    prizes = money_texts({cents for _, _, cents in result.places}, result.tournament.currency)
    return [
        Placing(
            place, number, *names[number], cents, prizes[cents], public.rank_of(number) if public else None
        )
        for place, number, cents in places
    ]


def podium(result: Result) -> list[Step]:
    """The first three places. A tie can leave the second or the third empty."""
    tied = [rows for place in (1, 2, 3) if (rows := [row for row in result.places if row[0] == place])]
    named = placings(result, [row for rows in tied for row in rows[:NAMED]])
    return [
        Step(
            rows[0][0],
            [each for each in named if each.place == rows[0][0]],
            len(rows[NAMED:]),
            _uneven_prize([cents for _, _, cents in rows], result.tournament.currency),
        )
        for rows in tied
    ]


def _uneven_prize(shares: list[int], currency: str) -> str:
    return money_texts([total := sum(shares)], currency)[total] if len(set(shares)) > 1 else ""


def contenders(result: Result) -> list[dict[str, Any]]:
    """`result.contenders`, with names. Under secret targets chances are rounded, since they follow scores."""
    numbers = (leader["number"] for each in result.contenders for leader in each["leaders"])
    names = names_of(result.tournament, numbers)
    secret = format_of(result.tournament).keeps_targets_secret()

    def shown(chance: float | None) -> float | None:
        return rounded_score(chance) if secret and chance else chance

    return [
        each
        | {
            "leaders": [
                leader | {"name": names[leader["number"]], "chance": shown(leader["chance"])}
                for leader in each["leaders"]
            ],
            "winner_chance": shown(each["winner_chance"]),
            "error": shown(each["error"]),
        }
        for each in result.contenders
    ]


@dataclass(frozen=True)
class FinalPlace:
    place: int | None
    ranked: int
    drawn: bool
    passed_over: bool


def final_place(entrant: Entrant) -> FinalPlace | None:
    place_of = final_places(entrant.tournament)
    return place_of(entrant.number) if place_of else None


def final_places(tournament: Tournament) -> Callable[[int], FinalPlace] | None:
    """A function from an entrant's number to their place in the result that stands. None with no result."""
    result = results_of(tournament).first() if tournament.published_at else None
    if result is None:
        return None
    board = load_board(result.seal.board_id)
    drawn = result.seal.is_lottery and result.mechanism == tournament.mechanism  # not its stand-in
    ranking = board.rankings[board.shown_mechanism(result.mechanism)]
    places = {number: place for place, number, _ in result.places}
    return lambda number: FinalPlace(
        places.get(number, None if drawn else ranking.rank_of(number)),
        ranking.ranked,
        drawn,
        number in result.passed_over,
    )
