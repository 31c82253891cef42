"""A tournament's entrants, and what hosts decide about them."""

import re
from typing import Any

from django.contrib.auth import get_user_model
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.http import Http404

from scoring import registry

from ..core.errors import Conflict
from ..core.locks import take_lock
from ..core.search import searchable
from ..formats.base import format_of
from ..jobs.runs import queue_scoring
from ..models import Entrant, Host, Teammate, Tournament, User
from .access import EXCLUDED_STATUSES, MEMBER_STATUSES, NOT_A_HOST, entries_of, is_administrator
from .bots import barred_entries, entries_beside
from .entry import require_time_to_enter
from .host_actions import UNSEALED, host_action, require_reason
from .teams import drop_member, members_of
from .walk_in_conditions import require_fit_to_return

Status = Entrant.Status


def active_entrant_count(tournament: Tournament) -> int:
    return tournament.entrants.filter(status=Entrant.Status.ACTIVE).count()


def entrant_numbered(tournament: Tournament, number: int, *, or_host: bool = False) -> Entrant:
    entrant = tournament.entrants.filter(Q() if or_host else NOT_A_HOST, number=number).first()
    if entrant is None:
        raise Http404("No such entrant.")
    return entrant


def own_entries(user: User) -> QuerySet[Entrant]:
    """The user's entries. Show each through `entry_as_told`, which hides what they may not know."""
    return entries_of(user).select_related("tournament").order_by("tournament__slug")


def entry_as_told(entrant: Entrant) -> dict[str, Any]:
    """What an entry's owner may know of it.

    Outside a members-only tournament they get no number, which would count the entrants, and no suffix, which
    would show a namesake.
    """
    tournament = entrant.tournament
    known = {"title": tournament.title, "number": entrant.number, "spare_of": entrant.spare_of}
    name = entrant.name
    if tournament.visibility == Tournament.Visibility.MEMBERS and entrant.status not in MEMBER_STATUSES:
        known, name = dict.fromkeys(known), re.sub(rf"( \({entrant.number}\))+$", "", name)
    return {"tournament": tournament.slug, **known, "name": name}


def roster(tournament: Tournament, search: str = "") -> QuerySet[Entrant]:
    """The entrants that match a search, those awaiting approval first.

    Only for hosts: it searches addresses.
    """
    entrants = (
        tournament.entrants.filter(NOT_A_HOST, merged_into=None)
        .select_related("user")
        .prefetch_related("teammates__user")
    )
    if search:
        model = get_user_model()
        field = model.get_email_field_name()
        stored = any(each.name == field for each in model._meta.fields)  # a project's users may have none
        has_it = Q(**{f"user__{field}__icontains": search})
        by_address = has_it | Q(pk__in=Teammate.objects.filter(has_it).values("entrant")) if stored else Q()
        entrants = entrants.filter(
            Q(folded_name__contains=searchable(search))
            | Q(email__icontains=search)
            | by_address
            | Q(group__iexact=search)
        )
    return entrants.alias(waiting=Q(status=Entrant.Status.PENDING)).order_by(F("waiting").desc(), "number")


def contact_of(entrant: Entrant) -> str:
    return ", ".join(filter(None, addresses_of(entrant))) or entrant.email


def addresses_of(entrant: Entrant, *, as_imported: bool = False) -> list[str]:
    """The address of each of an entry's members, which only hosts may see. It can be empty.

    With `as_imported`, a claimed entry keeps the address from the host's file.
    """
    members = members_of(entrant) if entrant.tournament.team_size > 1 else filter(None, [entrant.user])
    addresses = [getattr(user, user.get_email_field_name(), "") for user in members]
    if as_imported and entrant.email:
        addresses[:1] = [entrant.email]
    return addresses


def excluded_numbers(tournament: Tournament) -> list[int]:
    return _numbers(tournament, Q(status__in=EXCLUDED_STATUSES))


def host_numbers(tournament: Tournament) -> list[int]:
    return _numbers(tournament, Q(status=Status.HOST))


def barred_numbers(tournament: Tournament) -> list[int]:
    return _numbers(tournament, barred_entries(tournament))


def approve_entrant(entrant: Entrant, *, host: User, reason: str = "") -> None:
    """Let in one who is waiting, or reinstate one who was removed or disqualified."""
    _set_status(entrant, Status.ACTIVE, host, "approve entrant", reason)


def remove_entrant(entrant: Entrant, *, host: User | None, reason: str) -> None:
    """Take an entrant off the boards, and end their membership."""
    _set_status(entrant, Status.REMOVED, host, "remove entrant", require_reason(reason))


def disqualify_entrant(entrant: Entrant, *, host: User, reason: str) -> None:
    """Take an entrant off the boards. They can still read the tournament and the reason."""
    _set_status(entrant, Status.DISQUALIFIED, host, "disqualify entrant", require_reason(reason))


def label_bot(entrant: Entrant, is_bot: bool, *, host: User, reason: str) -> None:
    tournament, action = entrant.tournament, "label as bot" if is_bot else "label as person"
    with host_action(
        tournament, by=host, action=action, subject=_subject(entrant), reason=require_reason(reason)
    ):
        if not is_bot and (entrant.bot_id or (entrant.is_bot and _has_a_person_beside(entrant))):
            raise Conflict("named_bot", "This is one of an account's named bots, so it cannot be a person.")
        if is_bot and tournament.sealed_at and registry.get(tournament.mechanism).lottery:
            raise Conflict(
                "drawn", "That would change a sealed draw. Disqualify them, and they are passed over."
            )
        entrant.is_bot = is_bot
        entrant.save(update_fields=["is_bot"])
        rescore(tournament)


@transaction.atomic
def withdraw_administrator(user: User) -> None:
    """Take a new administrator out of each running tournament, because they can now read every forecast."""
    for entrant in entries_of(user).filter(tournament__stage=Tournament.Stage.RUNNING):
        take_lock(entrant.tournament)
        if entrant.teammates.exists():
            entrant.tournament.former_entrants.create(user=user)
            drop_member(entrant, user)
        elif entrant.status not in EXCLUDED_STATUSES:
            remove_entrant(entrant, host=None, reason="Became an administrator of this site.")


def bar_former_administrator(user: User) -> None:
    """Make a former administrator a former host of each unsealed tournament, so that they cannot enter it.

    They could read all its forecasts.
    """
    unsealed = Tournament.objects.filter(sealed_at=None)
    Host.objects.bulk_create(
        [Host(tournament=each, user=user, active=False) for each in unsealed], ignore_conflicts=True
    )


def _has_a_person_beside(entrant: Entrant) -> bool:
    """Whether one of the owner's entries is a person's.

    That marks a named bot even after the owner has deleted their account, and their bots with it.
    """
    return entries_beside(entrant).filter(is_bot=False).exists()


def _numbers(tournament: Tournament, condition: Q) -> list[int]:
    return list(tournament.entrants.filter(condition).order_by("number").values_list("number", flat=True))


def _set_status(entrant: Entrant, status: str, host: User | None, action: str, reason: str) -> None:
    tournament = entrant.tournament
    with host_action(
        tournament, by=host, action=action, subject=_subject(entrant), reason=reason, stages=UNSEALED
    ) as entry:
        entrant.refresh_from_db()
        if entrant.is_host:
            raise Conflict("is_host", "These are a host's answers, which are never ranked.")
        if entrant.merged_into:
            raise Conflict("merged", f"This entry has merged into {entrant.merged_into.name}.")
        if status == Status.ACTIVE and entrant.status in EXCLUDED_STATUSES:
            entry.action = "reinstate entrant"
            require_fit_to_return(entrant)
        if entrant.status == status:
            raise Conflict("no_change", f"{entrant.name} is already {status}.")
        if status == Status.ACTIVE and is_administrator(entrant.user):
            raise Conflict("is_host", "An administrator of this site cannot be ranked.")
        if status == Status.ACTIVE and entrant.status == Status.PENDING:
            require_time_to_enter(tournament)
        if status == Status.DISQUALIFIED and entrant.status == Status.PENDING:
            raise Conflict("not_admitted", f"{entrant.name} has not been let in. Remove them instead.")
        moves_boards = (entrant.status in EXCLUDED_STATUSES) != (status in EXCLUDED_STATUSES)
        entrant.status, entrant.reason = status, reason
        entrant.save(update_fields=["status", "reason"])
        if moves_boards:
            rescore(tournament)


def rescore(tournament: Tournament) -> None:
    format_of(tournament).follow_entrants()
    # Both conditions are already known to that board's readers, so queueing gives nothing away.
    if tournament.revision:
        queue_scoring(tournament, public=tournament.public_revision > 0)


def _subject(entrant: Entrant) -> str:
    return f"entrant {entrant.number}"
