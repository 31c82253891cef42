"""The tournaments of a series, and which of them are open to whom."""

from typing import Any

from django.db.models import Q, QuerySet

from ..models import Series, SeriesPart, Teammate, Tournament
from ..people.access import MEMBER_STATUSES

Visibility = Tournament.Visibility


def part_of(tournament: Tournament) -> SeriesPart | None:
    return tournament.series_parts.filter(removed_at=None).select_related("series").defer("members").first()


def parts_of(series: Series) -> QuerySet[SeriesPart]:
    """In the order that they were added, with those that were taken out."""
    return series.parts.select_related("tournament").defer("members", "tournament__description")


def open_visibilities(series: Series) -> set[str]:
    """The visibilities that anyone on the series' page sees.

    One listed tournament leads strangers to that page, which must then not give an unlisted one away.
    """
    return {Visibility.LISTED} if series.was_listed else {Visibility.LISTED, Visibility.UNLISTED}


def seen_from(tournament: Tournament, wanted: list[SeriesPart], series: Series) -> list[SeriesPart]:
    """Those of the wanted parts that everyone who can see this tournament may also see."""
    is_open, is_hidden = open_visibilities(series), tournament.visibility == Visibility.MEMBERS
    needs_insiders = is_hidden and any(part.tournament.visibility not in is_open for part in wanted)
    insiders = _insiders(tournament) if needs_insiders else set()
    return [
        part
        for part in wanted
        if part.tournament.visibility in is_open or (is_hidden and insiders <= _insiders(part.tournament))
    ]


def _insiders(tournament: Tournament) -> set[Any]:
    """The ids of the accounts that would see it if it were members-only, apart from administrators."""
    members = tournament.entrants.filter(status__in=MEMBER_STATUSES)
    hosts = tournament.hosts.filter(Q(active=True) | Q(observes=True))
    groups = members.exclude(user=None), Teammate.objects.filter(entrant__in=members), hosts
    return {user for group in groups for user in group.values_list("user", flat=True)}
