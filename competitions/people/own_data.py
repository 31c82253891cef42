"""What the site holds about one person, and deleting it. Each feature adds its own part to both."""

from typing import Any

from django.contrib.auth import get_user_model
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from ..core.conf import setting
from ..core.errors import Conflict
from ..core.features import PERSONAL_DATA
from ..core.locks import take_lock
from ..models import ApiToken, Entrant, FormerEntrant, Host, IdempotencyKey, Profile, Tournament, User
from .access import (
    EXCLUDED_STATUSES,
    entries_of,
    host_entries_of,
    is_administrator,
    profile_of,
    waiting_entries,
)
from .addresses import address_of
from .entrants import entry_as_told, own_entries
from .mentions import replace_mentions
from .names import free_name
from .teams import drop_member


def own_data(user: User) -> dict[str, Any]:
    """All that the site holds about a user. It tells of no outcome or cutoff, since those can be secret."""
    profile = profile_of(user)
    data = {
        "profile": {
            "name": profile.name,
            "email": address_of(user),
            "timezone": profile.timezone,
            "wants_notices": profile.wants_notices,
            "may_host": profile.may_host,
        },
        "hosting": list(_hosted(user).values_list("slug", flat=True)),
        "bots": [bot.name for bot in user.brierpatch_bots.all()],
        "entries": [_entry(entrant) for entrant in (*own_entries(user), *host_entries_of(user))],
    }
    for part in PERSONAL_DATA:
        data |= part.of_account(user)
    return data


def deletion_obstacles(user: User) -> list[str]:
    """What the user must do before they can delete their data, in words."""
    others = Host.objects.filter(tournament=OuterRef("pk"), active=True).exclude(user=user)
    obstacles = [
        f"You are the only host of “{tournament.title}”. Add a co-host, publish its result, or delete it."
        for tournament in _hosted(user).filter(~Exists(others), published_at=None)
    ]
    if setting("DELETE_ACCOUNTS") and is_administrator(user) and administrators().count() == 1:
        obstacles.append(
            "You are this site’s only administrator. Add another with the “createsuperuser” command."
        )
    return obstacles


def administrators() -> QuerySet[Any]:
    """The active administrators.

    Use it only under DELETE_ACCOUNTS: other user models may lack these fields.
    """
    return get_user_model()._default_manager.filter(is_superuser=True, is_active=True).order_by("pk")


@transaction.atomic
def delete_own_data(user: User) -> None:
    # Locked before the check, so that two hosts, or administrators, leaving at once cannot both go.
    if setting("DELETE_ACCOUNTS") and is_administrator(user):
        list(administrators().select_for_update(no_key=True))
    _lock_tournaments_of(user)
    if obstacles := deletion_obstacles(user):
        raise Conflict("still_needed", " ".join(obstacles))
    if setting("DELETE_ACCOUNTS"):
        user.delete()  # which calls `erase_traces`, as deleting any user does
    else:
        entered = entries_of(user).values_list("tournament", flat=True).distinct()
        FormerEntrant.objects.bulk_create(FormerEntrant(tournament_id=pk, user=user) for pk in entered)
        erase_traces(user)


@transaction.atomic
def erase_traces(user: User) -> None:
    """Erase what names a user. Forecasts, boards and results know them only by number, and so stay."""
    _lock_tournaments_of(user)
    known_as = [profile_of(user).name, address_of(user)]
    for part in PERSONAL_DATA:
        part.erase_account(user)
    for entrant in [*waiting_entries(user), *entries_of(user), *host_entries_of(user)]:
        if entrant.teammates.exists():
            _erase_from_team(entrant, user, known_as)
        else:
            anonymise(entrant, known_as)
    for former in FormerEntrant.objects.filter(user=user):
        _erase_from_reasons(former.tournament, known_as, "a former member")
    Host.objects.filter(user=user).update(active=False, observes=False)  # the rows stay, to bar entry
    for model in (ApiToken, Profile):
        model.objects.filter(user=user).delete()
    user.brierpatch_bots.all().delete()


def anonymise(entrant: Entrant, known_as: list[str]) -> None:
    known_as = [*known_as, entrant.name, entrant.email]
    for part in PERSONAL_DATA:
        for each in entrant, *entrant.absorbed.all():
            part.erase_entry(each)
    IdempotencyKey.objects.filter(entrant=entrant).delete()
    entrant.user, entrant.email, entrant.reason, entrant.team_token = None, "", "", ""
    entrant.bot, entrant.claimable, entrant.browser_digest = None, False, None
    entrant.name = free_name(entrant, f"Anonymous {entrant.number}")
    entrant.save()
    _erase_from_reasons(entrant.tournament, known_as, entrant.name)


def _erase_from_team(team: Entrant, user: User, known_as: list[str]) -> None:
    imported_address = team.email if team.user_id == user.pk else ""
    drop_member(team, user)
    _erase_from_reasons(team.tournament, [*known_as, imported_address], "a former member")


def _erase_from_reasons(tournament: Tournament, names: list[str], by: str) -> None:
    """Replace these names in the reasons that hosts gave for their decisions about entrants."""
    others = list(tournament.entrants.values_list("name", flat=True))
    for rows in tournament.audit_log.filter(subject__startswith="entrant"), tournament.entrants.all():
        replace_mentions(rows, "reason", names, by, others=others)


def _hosted(user: User) -> QuerySet[Tournament]:
    return Tournament.objects.filter(hosts__user=user, hosts__active=True).order_by("slug")


def _entry(entrant: Entrant) -> dict[str, Any]:
    data = {
        **entry_as_told(entrant),
        "email": entrant.email,
        "is_bot": entrant.is_bot,
        "status": entrant.status,
        "reason": entrant.reason if entrant.status in EXCLUDED_STATUSES else "",  # any other is for hosts
        "joined_at": entrant.joined_at.isoformat(),
    }
    for part in PERSONAL_DATA:
        data |= part.of_entry(entrant)
    return data


def _lock_tournaments_of(user: User) -> None:
    parts = entries_of(user), waiting_entries(user), Host.objects.filter(user=user)
    ids = {pk for rows in parts for pk in rows.values_list("tournament", flat=True)}
    for tournament in Tournament.objects.filter(pk__in=ids).order_by("pk"):
        take_lock(tournament)
