"""A track record, as its owner sees it or as a reader of their link does."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.db.models import QuerySet

from ..core.costly_work import COMPUTING
from ..core.http import PAGE_SIZE
from ..models import Entrant, SharedRecord, User
from .entries import as_entries, entrants_shown, own_entrants
from .figures import Figures, figures_of
from .forecasts import EntryForecasts, read_forecasts
from .places import Place, place_of

KEPT = 32  # records, in each web process


@dataclass(frozen=True)
class EntryRow:
    slug: str
    title: str
    simulated: bool
    name: str | None
    is_team: bool
    is_disqualified: bool
    forecasts: int
    place: Place | None


@dataclass(frozen=True)
class TrackRecord:
    entries: tuple[EntryForecasts, ...]
    is_shared: bool

    @property
    def figures(self) -> Figures:
        return _figures(self.entries)

    @property
    def awaits_crowd(self) -> bool:
        return any(each.awaits_crowd for each in self.entries)

    def rows(self, page: Sequence[EntryForecasts]) -> list[EntryRow]:
        """For some of `entries`. A place takes a board to find, so ask for a page at a time."""
        with COMPUTING.admit_if(len(page) > PAGE_SIZE):
            return list(map(self._row, page))

    def _row(self, each: EntryForecasts) -> EntryRow:
        entry = each.entry
        return EntryRow(
            slug=entry.slug,
            title=entry.title,
            simulated=entry.simulated,
            # A team often has the name of the member who began it, and they have agreed to nothing.
            name=None if entry.is_team and self.is_shared else entry.name,
            is_team=entry.is_team,
            is_disqualified=entry.is_disqualified,
            forecasts=len(each.forecasts),
            place=place_of(entry),
        )


def own_track_record(owner: User) -> TrackRecord:
    return TrackRecord(_with_forecasts(owner.pk, own_entrants(owner)), is_shared=False)


def shared_track_record(shared: SharedRecord, reader: User) -> TrackRecord:
    return TrackRecord(_with_forecasts(shared.user_id, entrants_shown(shared, reader)), is_shared=True)


def _with_forecasts(owner: int, entrants: QuerySet[Entrant]) -> tuple[EntryForecasts, ...]:
    """Only entries that have changed are read again, so a new outcome costs one tournament."""
    entries, kept = as_entries(entrants), _kept_entries(owner)
    found = {
        entry.id: each
        for entry in entries
        if (each := kept.get(entry.id)) and each.entry == entry and not each.awaits_crowd
    }
    if changed := [entry for entry in entries if entry.id not in found]:
        found |= {each.entry.id: each for each in read_forecasts(changed)}
        kept.update(found)
    return tuple(found[entry.id] for entry in entries)


@lru_cache(maxsize=KEPT)
def _kept_entries(owner: int) -> dict[int, EntryForecasts]:
    return {}


@lru_cache(maxsize=KEPT)
def _figures(entries: tuple[EntryForecasts, ...]) -> Figures:
    return figures_of([forecast for each in entries for forecast in each.forecasts])
