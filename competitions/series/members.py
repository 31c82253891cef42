"""Whom each entry of a tournament belongs to, and whether they agreed to be linked.

A table reads every entry of every tournament, so each tournament's are kept as one array.
"""

import uuid
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..models import Entrant, SeriesConsent, SeriesPart, Teammate, Tournament
from ..people.access import NOT_A_HOST

# A row for each member of each entry. An entry that belongs to nobody has one, whose `person` is NOBODY.
MEMBER = np.dtype([("entry", "<i8"), ("number", "<i4"), ("person", "<i8"), ("agreed", "?"), ("alone", "?")])
NOBODY = 0


def person_key(user_id: Any, bot_id: int | None = None) -> int:
    """A positive number for an account, whose id may be of any type. A named bot is a person of its own."""
    if user_id is None:
        return NOBODY
    return int.from_bytes(blake2b(f"{user_id} {bot_id}".encode(), digest_size=8).digest()) >> 1


def stored_members(part_id: int) -> NDArray[Any]:
    """A published tournament's members. Nobody joins it any more, and `forget_members` sees to the rest."""
    part = SeriesPart.objects.get(pk=part_id)
    if part.members is not None:
        return np.frombuffer(part.members, MEMBER)
    members = gather_members(part)
    SeriesPart.objects.filter(pk=part_id, version=part.version).update(members=members.tobytes())
    return members


def forget_members(tournaments: Iterable[int | Tournament]) -> None:
    """Call it in the transaction that changes whom an entry belongs to, or what they agreed to."""
    SeriesPart.objects.filter(tournament__in=tournaments).update(members=None, version=uuid.uuid4())


def gather_members(part: SeriesPart) -> NDArray[Any]:
    entries = Entrant.objects.filter(NOT_A_HOST, tournament=part.tournament_id, merged_into=None)
    entries = entries.filter(walked_in=False)  # one person can make several
    mates = Teammate.objects.filter(entrant__tournament=part.tournament_id, entrant__walked_in=False)
    consents = SeriesConsent.objects.filter(series=part.series_id, tournament=part.tournament_id, agreed=True)
    agreed = set(consents.values_list("user", "bot"))
    joined = list(mates.values_list("entrant", "entrant__number", "user", "entrant__bot"))
    teams = {entry for entry, *_ in joined}
    rows = [
        (entry, number, person_key(user, bot), (user, bot) in agreed, entry not in teams)
        for entry, number, user, bot in [*entries.values_list("pk", "number", "user", "bot"), *joined]
    ]
    if part.tournament.simulated:  # a made-up entrant has no account, and is known by name
        made_up = {
            entry: (entry, number, person_key(f"simulated {name}"), True, True)
            for entry, number, name in entries.filter(claimable=True).values_list("pk", "number", "name")
        }
        rows = [made_up.get(row[0], row) for row in rows]
    return np.array(sorted(rows), MEMBER)
