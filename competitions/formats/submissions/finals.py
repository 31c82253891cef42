"""Which submissions are final. A person and their bots have one set of finals, all from one entry."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from time import monotonic

from django.db.models import F, Q, QuerySet

from competitions.models import Entrant, Submission, Tournament
from competitions.people.bots import OWNER, barred_entries, entries_beside
from scoring.finals import Finals
from scoring.solution import BaseSolution, Cells

from .scores import cells_of

# Of equal scores the latest is final: it may differ on the private rows, and is what its owner thinks now.
# With no public rows, all are equal.
FINAL_FIRST = (F("chosen_at").desc(nulls_last=True), Submission.DECIDING_LOSS, "-made_at", "-id")
TELL_EVERY = 1  # seconds between a run's signs of life, each of which is a write


def finals_of(entrant: Entrant) -> list[Submission]:
    """The entrant's finals, oldest first. It has none if its owner's finals are another entry's."""
    ids = _final_ids(entrant.tournament, owners_submissions(entrant)).get(entrant.number, [])
    return list(entrant.submissions.filter(pk__in=ids).defer("data").order_by("number"))


def final_ids(tournament: Tournament) -> dict[int, list[int]]:
    """The ids of the finals, oldest first, by their entrant's number."""
    made = Submission.objects.filter(entrant__tournament=tournament, entrant__merged_into=None)
    return _final_ids(tournament, made)


def owners_submissions(entrant: Entrant) -> QuerySet[Submission]:
    """The submissions of this entry, and of its owner's others."""
    return Submission.objects.filter(entrant__in=entries_beside(entrant))


def stored_finals(
    ids: Mapping[int, Sequence[int]],
    solution: BaseSolution,
    still_working: Callable[[], object] = lambda: None,
) -> Finals:
    """The finals with these ids. Each is read only when it is needed, as they can be gigabytes in all."""
    told_at = monotonic()

    def read(pk: int) -> Cells:
        nonlocal told_at
        if monotonic() - told_at > TELL_EVERY:
            still_working()
            told_at = monotonic()
        return cells_of(Submission.objects.values_list("data", flat=True).get(pk=pk), solution)

    return Finals(ids, read)


def _final_ids(tournament: Tournament, submissions: QuerySet[Submission]) -> dict[int, list[int]]:
    """An owner's finals come from the entry that has the first. An entry that cannot be ranked gives way."""
    owned: dict[int, dict[int, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))
    ordered = submissions.order_by(*FINAL_FIRST).values_list(OWNER, "entrant__number", "number", "pk")
    for owner, entry, number, pk in ordered:
        owned[owner][entry].append((number, pk))
    unranked = _unranked(tournament) if any(len(entries) > 1 for entries in owned.values()) else set()
    holders = (min(entries.items(), key=lambda each: each[0] in unranked) for entries in owned.values())
    places = tournament.test_set.finals
    return {entry: [pk for _, pk in sorted(made[:places])] for entry, made in holders}


def _unranked(tournament: Tournament) -> set[int]:
    """The numbers of the entries that cannot be ranked.

    The first seal fixes them, because receipts name the finals.
    """
    if sealed := tournament.seals.values_list("board__excluded", "board__barred").last():
        return {*sealed[0], *sealed[1]}
    unable = barred_entries(tournament) | ~Q(status=Entrant.Status.ACTIVE)
    return set(tournament.entrants.filter(unable).values_list("number", flat=True))
