"""The groups that a host defines, such as a class's sections, and which of them an entry is in."""

from collections.abc import Mapping

from django.db import transaction

from scoring.kinds.text import folded

from ..core.errors import Conflict, Forbidden, Invalid
from ..core.locks import lock_row
from ..models import Entrant, ListedAddress, Tournament, User
from ..tables.problems import quoted
from .addresses import address_of, digest_of


def known_group(tournament: Tournament, name: str) -> str:
    """The group of this name, as the tournament spells it. No name is no group."""
    if not name or name in tournament.groups:
        return name
    for group in tournament.groups:
        if folded(group) == folded(name):
            return group
    raise Invalid("unknown_group", "This tournament has no such group.", item="group")


def follow_groups(tournament: Tournament, before: list[str]) -> None:
    """Keep entries in step with a new list of groups. If one name has replaced another, it is a renaming."""
    gone = [each for each in before if each not in tournament.groups]
    new = [each for each in tournament.groups if each not in before]
    for old in gone:
        members = tournament.entrants.filter(group=old)
        if len(gone) == len(new) == 1:
            members.update(group=new[0])
            tournament.listed_addresses.filter(group=old).update(group=new[0])
        elif tournament.groups and members.exists():
            message = f"{quoted(old)} still has entrants. Move them first, or rename one group at a time."
            raise Conflict("group_in_use", message, item="groups")
        else:
            members.update(group="")
            tournament.listed_addresses.filter(group=old).delete()


def listed_group(tournament: Tournament, user: User) -> str:
    """The group that a host's list gives this person's address, if any."""
    if not (tournament.groups and user.is_authenticated):
        return ""
    listed = tournament.listed_addresses.filter(digest=digest_of(address_of(user)))
    return listed.values_list("group", flat=True).first() or ""


def groups_to_choose(tournament: Tournament, user: User, entrant: Entrant | None) -> list[str]:
    """The groups to offer this person. Once they have one, only a host changes it."""
    has_one = entrant.group if entrant else listed_group(tournament, user)
    return tournament.groups if tournament.entrants_choose_group and not has_one else []


def first_group(tournament: Tournament, user: User, chosen: str) -> str:
    """The group for a new entry. A host's list comes before the person's own choice."""
    return listed_group(tournament, user) or _allowed(tournament, chosen)


def _allowed(tournament: Tournament, chosen: str) -> str:
    if chosen and not tournament.entrants_choose_group:
        raise Forbidden("hosts_set_groups", "Only the hosts put entrants in groups here.", item="group")
    return known_group(tournament, chosen)


@transaction.atomic
def choose_group(entrant: Entrant, user: User, chosen: str) -> None:
    """Put the user's entry in its first group. With no choice, that is any that a host's list gives."""
    lock_row(entrant.tournament)
    entrant.refresh_from_db(fields=["group", "user"])
    if not entrant.group and entrant.user_id:  # it may have been anonymised while this waited for the lock
        entrant.group = _allowed(entrant.tournament, chosen) or listed_group(entrant.tournament, user)
        entrant.save(update_fields=["group"])
    elif chosen and folded(chosen) != folded(entrant.group):
        raise Conflict("in_a_group", "You already have a group, and only a host can change it.", item="group")


def list_addresses(tournament: Tournament, groups: Mapping[str, str]) -> None:
    """Keep a group for each of these addresses, in place of any that it had."""
    rows = (
        ListedAddress(tournament=tournament, digest=digest_of(each), group=groups[each]) for each in groups
    )
    ListedAddress.objects.bulk_create(
        rows, 500, update_conflicts=True, unique_fields=["digest", "tournament"], update_fields=["group"]
    )
