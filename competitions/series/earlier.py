"""The earlier tournaments of a series that a later one may build on."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from ..models import Tournament
from .members import gather_members, stored_members
from .parts import part_of, parts_of, seen_from


@dataclass(frozen=True)
class Earlier:
    tournament: Tournament
    numbers: dict[int, int]  # from an entrant's number there to their number in the later tournament


def earlier_tournaments(tournament: Tournament) -> list[Earlier]:
    """Those of its series that were published before it and that all its viewers may see, oldest first.

    Two entries are matched only if they have the same members, and each of those agreed in both.
    """
    if (own := part_of(tournament)) is None:
        return []
    parts, until = list(parts_of(own.series)), tournament.published_at
    published = {part: at for part in parts if not part.removed_at and (at := part.tournament.published_at)}
    before = [part for part, at in published.items() if part != own and (until is None or at < until)]
    wanted = sorted(seen_from(tournament, before, own.series), key=published.__getitem__)
    here = _by_people(gather_members(own)) if wanted else {}
    return [
        Earlier(
            part.tournament,
            {number: here[who] for who, number in _by_people(stored_members(part.pk)).items() if who in here},
        )
        for part in wanted
    ]


def _by_people(members: NDArray[Any]) -> dict[frozenset[int], int]:
    """The numbers of the entries whose members all agreed, by those members."""
    people: dict[int, set[int]] = {}
    for number, person in members[["number", "person"]].tolist():
        people.setdefault(number, set()).add(person)
    apart = set(members["number"][~members["agreed"]].tolist())
    return {frozenset(who): number for number, who in people.items() if number not in apart}
