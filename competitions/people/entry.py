"""The ways into a tournament: joining, an invitation, and claiming an imported entry."""

from django.db import transaction

from ..core import limits
from ..core.errors import Conflict, Forbidden
from ..core.locks import lock_row
from ..formats.base import format_of
from ..formats.capacity import is_overgrown
from ..models import AuditEntry, Entrant, Invitation, Profile, Tournament, User
from ..signals import members_changed
from .access import (
    EXCLUDED_STATUSES,
    Access,
    bot_of,
    entries_of,
    host_entries_of,
    is_administrator,
    is_host,
    needs_invitation,
    profile_of,
    waiting_entries,
)
from .addresses import is_in_domains, verified_address
from .groups import choose_group, first_group
from .invitations import is_usable
from .names import clean_name, free_name, rename_entry


@transaction.atomic
def join_tournament(
    tournament: Tournament,
    user: User,
    *,
    name: str = "",
    is_bot: bool = False,
    group: str = "",
    invitation: Invitation | None = None,
) -> Entrant:
    """Enter a user, or their bot under its own name.

    No approval is needed with an invitation, or if the owner is already in.
    """
    lock_row(tournament)
    require_time_to_enter(tournament)
    bot, owned = bot_of(user), list(entries_of(user).filter(tournament=tournament))
    invited = invitation is not None and _admits(invitation, tournament, Invitation.Role.ENTRANT)
    waiting = tournament.entrants.filter(user=user, bot=bot, status=Entrant.Status.PENDING)
    if invited and tournament.sealed_at is None and waiting.update(status=Entrant.Status.ACTIVE):
        entrant = tournament.entrants.get(user=user, bot=bot)
        if name:
            rename_entry(entrant, name)
        choose_group(entrant, user, group)
        return entrant
    if owned and all(each.bot_id != (bot and bot.pk) for each in owned):
        _require_room_for_another(tournament, user, owned)
        invited |= any(each.status == Entrant.Status.ACTIVE for each in owned)
    else:
        require_newcomer(tournament, user)
    if waiting_entries(user).filter(tournament=tournament).exists():
        raise Conflict("unclaimed", "An entry with your address is waiting here. Claim it instead.")
    if tournament.sealed_at:
        raise Conflict("finished", "This tournament has finished.")
    if not invited and needs_invitation(tournament):
        raise Forbidden("invitation_needed", "You need an invitation link from a host to join.")
    admitted = invited or tournament.entry == Tournament.Entry.OPEN
    main = next((each for each in owned if each.spare_of is None), None)
    entrant = Entrant(
        tournament=tournament,
        number=next_number(tournament),
        user=user,
        bot=bot,
        is_bot=is_bot or bot is not None,
        group=(main and main.group) or first_group(tournament, user, group),
        spare_of=main.number if main else None,
        status=Entrant.Status.ACTIVE if admitted else Entrant.Status.PENDING,
    )
    entrant.name = free_name(entrant, clean_name(name or bot.name) if bot else _public_name(user, name))
    entrant.save()
    return entrant


def enter_as_host(tournament: Tournament, user: User) -> Entrant:
    """The entry for a host's own answers. Call it in the transaction that stores the first of them."""
    lock_row(tournament)
    if not Access(tournament, user).answers_as_host:
        raise Forbidden("not_an_entrant", "Only an entrant or a host of this tournament can forecast.")
    if entry := host_entries_of(user).filter(tournament=tournament).first():
        return entry
    tournament.hosts.get_or_create(user=user, defaults={"active": False})  # an administrator can never enter
    entry = Entrant(
        tournament=tournament, number=next_number(tournament), user=user, status=Entrant.Status.HOST
    )
    entry.name = free_name(entry, profile_of(user).name or "Host")
    entry.save()
    return entry


def is_too_late_to_enter(tournament: Tournament) -> bool:
    return bool(tournament.sealed_at) or (
        format_of(tournament).ends_at_deadline and tournament.is_past_deadline
    )


def require_time_to_enter(tournament: Tournament) -> None:
    if is_too_late_to_enter(tournament) and not tournament.sealed_at:
        raise Conflict("closed", "The deadline has passed, so this tournament takes no new entrants.")


def may_answer_first(access: Access) -> bool:
    """Whether a visitor may answer before joining: they must be able to join, or ask to, uninvited."""
    tournament = access.tournament
    if not format_of(tournament).answers_before_joining:
        return False
    if access.entrant or tournament.sealed_at or needs_invitation(tournament):
        return False
    user = access.user
    return not (
        user.is_authenticated and (is_administrator(user) or tournament.hosts.filter(user=user).exists())
    )


def has_work(entrant: Entrant) -> bool:
    return format_of(entrant.tournament).work().filter(entrant=entrant).exists()


def next_number(tournament: Tournament) -> int:
    """Take the next entrant number, unless the tournament is full. Call it with its row locked."""
    tournament.last_entrant_number += 1
    if tournament.last_entrant_number > limits.ENTRANTS or is_overgrown(tournament):
        tournament.last_entrant_number -= 1
        raise Conflict("full", "This tournament is full, so it takes no more entrants. Let its hosts know.")
    tournament.save(update_fields=["last_entrant_number"])
    return tournament.last_entrant_number


@transaction.atomic
def claim_entry(entrant: Entrant, user: User) -> None:
    lock_row(entrant.tournament)
    require_newcomer(entrant.tournament, user)
    unclaimed = Entrant.objects.filter(pk=entrant.pk, claimable=True, claim_issued_at=entrant.claim_issued_at)
    if not unclaimed.update(user=user, claimable=False):
        raise Conflict("already_claimed", "Someone has claimed this entry, or its link was replaced.")
    entrant.refresh_from_db()
    choose_group(entrant, user, "")
    members_changed.send(Entrant, entrant=entrant)


@transaction.atomic
def take_role(invitation: Invitation, user: User) -> None:
    """Become a co-host or an observer, as the invitation says."""
    tournament, observes = invitation.tournament, invitation.role == Invitation.Role.OBSERVER
    lock_row(tournament)
    _admits(invitation, tournament, Invitation.Role.OBSERVER if observes else Invitation.Role.HOST)
    if _has_entered(tournament, user):
        raise Conflict("is_entrant", "You have entered this tournament, so you cannot host or observe it.")
    if observes and is_host(tournament, user):
        raise Conflict("is_host", "You host this tournament, so you already see all that an observer does.")
    if not observes and tournament.hosts.filter(user=user, observes=True).exists():
        raise Conflict("is_observer", "An observer cannot host. Ask a host to remove you as one first.")
    tournament.hosts.update_or_create(user=user, defaults={"active": not observes, "observes": observes})
    invitation.revoked = True
    invitation.save(update_fields=["revoked"])
    action = f"become {invitation.role}"
    AuditEntry.objects.create(tournament=tournament, host=user, action=action, subject=str(invitation))


def _admits(invitation: Invitation, tournament: Tournament, role: str) -> bool:
    invitation.refresh_from_db()
    if invitation.tournament_id != tournament.pk or invitation.role != role or not is_usable(invitation):
        raise Forbidden("bad_invitation", "This invitation has expired or was withdrawn.")
    return True


def require_newcomer(tournament: Tournament, user: User) -> None:
    _require_outsider(tournament, user)
    if _has_entered(tournament, user):
        raise Conflict(
            "already_entered",
            "You have already entered this tournament, alone or in a team, and nobody enters twice.",
        )
    if tournament.domains and not is_in_domains(verified_address(user), tournament.domains):
        raise Forbidden(
            "wrong_domain",
            f"This tournament is for people with a confirmed address at {' or '.join(tournament.domains)}. "
            "Sign in with one, or confirm yours on your account page.",
        )


def _require_outsider(tournament: Tournament, user: User) -> None:
    if is_administrator(user) or tournament.hosts.filter(user=user).exists():
        raise Forbidden("is_host", "Hosts, observers and site administrators see too much to enter.")


def _require_room_for_another(tournament: Tournament, user: User, owned: list[Entrant]) -> None:
    _require_outsider(tournament, user)
    if any(each.status in EXCLUDED_STATUSES for each in owned):
        raise Forbidden("excluded", "A host has excluded one of your entries, so you cannot add another.")
    if any(each.teammates.exists() for each in owned):
        raise Conflict("in_a_team", "You are in a team here, so your bots cannot enter beside it.")


def _has_entered(tournament: Tournament, user: User) -> bool:
    has_entry = entries_of(user).filter(tournament=tournament).exists()
    return has_entry or tournament.former_entrants.filter(user=user).exists()


def _public_name(user: User, given: str) -> str:
    known = profile_of(user).name
    name = clean_name(given or known)
    if not known:
        Profile.objects.update_or_create(user=user, defaults={"name": name})
    return name
