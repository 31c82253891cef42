"""Making a series, changing it, and putting tournaments in and taking them out."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from ..core import limits
from ..core.errors import Conflict, Forbidden, Invalid
from ..core.locks import take_lock
from ..models import AuditEntry, Series, SeriesPart, Tournament, User
from ..people.host_actions import ANY_STAGE, host_action
from ..tournaments.amendments import apply_changes, check_fields
from .access import SeriesAccess
from .members import stored_members
from .notices import announce_best, ask_entrants
from .parts import part_of, parts_of


def create_series(*, host: User, slug: str, tournaments: Sequence[Tournament], **settings: Any) -> Series:
    series = Series(slug=slug, owner=host, **settings)
    check_fields(series)
    if not tournaments:
        raise Invalid("required", "Choose at least one tournament.", item="tournaments")
    taken = Conflict("slug_taken", f"There is already a series at “{slug}”.", item="slug")
    try:
        with transaction.atomic():
            for tournament in sorted(tournaments, key=lambda each: each.pk):
                take_lock(tournament)
            discard_empty_series()
            if Series.objects.filter(slug__iexact=slug).exists():
                raise taken
            series.save()
            _add(series, list(dict.fromkeys(tournaments)), host, item="tournaments")
    except IntegrityError:
        raise taken from None
    prepare_table(series)
    return series


@transaction.atomic
def update_series(series: Series, *, host: User, **settings: Any) -> None:
    if not _locked(series, host).is_owner:
        raise Forbidden("owner_only", "Only the host who made this series can change its settings.")
    changes = apply_changes(series, settings)
    check_fields(series)
    series.save(update_fields=list(changes))
    parts = list(parts_of(series))
    for part in parts if changes else []:
        if not part.removed_at:
            _log(part, host, "change series", changes)
    if "best" in changes and any(part.tournament.published_at for part in parts):
        today = series.changes.filter(at__gt=timezone.now() - timedelta(days=1))
        if today.count() >= limits.ANNOUNCEMENTS_A_DAY:
            message = f"Each change is announced, so there can be {limits.ANNOUNCEMENTS_A_DAY} a day."
            raise Conflict("too_many_announcements", message, item="best")
        announce_best(series.changes.create(before=changes["best"][0], after=series.best), parts)


def add_tournament(series: Series, tournament: Tournament, *, host: User) -> None:
    """Add it, unless it is already there."""
    with transaction.atomic():
        take_lock(tournament)
        access = _locked(series, host)
        if not access.may_add:
            raise Forbidden("hosts_only", "Only a host of every tournament in this series can add another.")
        if not any(part.tournament == tournament for part in access.parts):
            _add(series, [tournament], host, item="tournament")
    prepare_table(series)


@transaction.atomic
def take_out_tournament(series: Series, tournament: Tournament, *, host: User) -> None:
    """A series ends with its last tournament."""
    take_lock(tournament)
    access = _locked(series, host)
    part = next((each for each in access.parts if each.tournament == tournament), None)
    if part is None:
        raise Conflict("not_in_series", "That tournament is not in this series.")
    if not access.may_take_out(part):
        raise Forbidden("hosts_only", "Only a host of that tournament can take it out.")
    _log(part, host, "leave series", {})
    if tournament.published_at:
        series.parts.filter(pk=part.pk).update(removed_at=timezone.now(), members=None)
    else:
        part.delete()
    discard_empty_series()


def discard_empty_series() -> None:
    Series.objects.filter(~Exists(SeriesPart.objects.filter(series=OuterRef("pk"), removed_at=None))).delete()


def prepare_table(series: Series) -> None:
    """Gather the members now, so that it is the host who waits for them, and not a reader."""
    waiting = series.parts.filter(members=None, removed_at=None, tournament__published_at__isnull=False)
    for pk in waiting.values_list("pk", flat=True):
        stored_members(pk)


def _add(series: Series, tournaments: list[Tournament], host: User, *, item: str) -> None:
    if series.parts.filter(removed_at=None).count() + len(tournaments) > limits.SERIES_TOURNAMENTS:
        raise Conflict("too_many", f"A series can have {limits.SERIES_TOURNAMENTS} tournaments.", item=item)
    now = timezone.now()
    for tournament in tournaments:
        with host_action(tournament, by=host, action="join series", subject=series.title, stages=ANY_STAGE):
            if other := part_of(tournament):
                message = (
                    f"“{tournament}” is already in the series “{other.series}”. Take it out of that first."
                )
                raise Conflict("in_a_series", message, item=item)
            ask_entrants(series.parts.create(tournament=tournament, added_at=now))
            series.was_listed |= tournament.visibility == Tournament.Visibility.LISTED
    series.save(update_fields=["was_listed"])


def _locked(series: Series, host: User) -> SeriesAccess:
    """Bring the series up to date, and hold it. Take any tournament's lock first, as erasure does."""
    try:
        series.refresh_from_db(from_queryset=Series.objects.select_for_update(no_key=True))
    except Series.DoesNotExist:
        raise Conflict("no_series", "This series has ended.") from None
    return SeriesAccess(series, host)


def _log(part: SeriesPart, host: User, action: str, details: dict[str, Any]) -> None:
    AuditEntry.objects.create(
        tournament=part.tournament, host=host, action=action, subject=part.series.title, details=details
    )
