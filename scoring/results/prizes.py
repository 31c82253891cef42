from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    place: int
    entrant: int
    cents: int


def share_prizes(ranks: Mapping[int, int], prizes: Sequence[int]) -> tuple[Place, ...]:
    """Each entrant's place and prize, from ranks such as 1, 2, 2, 4 by entrant number.

    Tied entrants share the prizes of the places that they cover. Odd cents go one each to the lowest numbers.
    """
    tied = defaultdict(list)
    for entrant, rank in sorted(ranks.items()):
        tied[rank].append(entrant)
    places = []
    for rank, entrants in sorted(tied.items()):
        each, odd = divmod(sum(prizes[rank - 1 : rank - 1 + len(entrants)]), len(entrants))
        places += [Place(rank, entrant, each + (index < odd)) for index, entrant in enumerate(entrants)]
    return tuple(places)
