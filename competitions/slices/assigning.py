"""Hosts put entrants in groups. That moves no score, so they can do it at any stage."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from django.contrib.auth import get_user_model
from django.core.paginator import Paginator

from scoring.kinds.text import folded

from ..core.errors import Invalid
from ..models import Entrant, Tournament, User
from ..people.access import NOT_A_HOST
from ..people.groups import known_group, list_addresses
from ..people.host_actions import ANY_STAGE, host_action
from ..tables.problems import listed, quoted
from ..tournaments.settings import update_tournament
from .lists import Listed

SET_GROUP, SET_GROUPS = "set group", "set groups"
BATCH = 900

Key = TypeVar("Key")


class Assigned(NamedTuple):
    entrants: int
    waiting: int  # addresses that have no entry of their own yet
    new_groups: list[str]


def set_group(entrant: Entrant, group: str, *, host: User) -> None:
    """An empty name takes them out of their group."""
    tournament, subject = entrant.tournament, f"entrant {entrant.number}"
    with host_action(tournament, by=host, action=SET_GROUP, subject=subject, stages=ANY_STAGE) as entry:
        entrant.group = known_group(tournament, group)
        entrant.save(update_fields=["group"])
        entry.details = {"group": entrant.group}


def set_groups(tournament: Tournament, rows: Sequence[Listed], *, host: User) -> Assigned:
    """Follow a list, adding any group that is new. A row finds its entry by name, or else by address."""
    with host_action(tournament, by=host, action=SET_GROUPS, stages=ANY_STAGE) as entry:
        known = len(tournament.groups)
        if {folded(row.group) for row in rows} - set(map(folded, tournament.groups)):
            update_tournament(
                tournament, host=host, groups=[*tournament.groups, *(row.group for row in rows)]
            )
        spelt = {folded(group): group for group in tournament.groups}
        by_name, by_address = _entries(tournament)
        entries, addresses = dict[int, str](), dict[str, str]()
        for row in rows:
            group, named = spelt[folded(row.group)], by_name.get(folded(row.name))
            if not (named or row.address):
                cause = f"no entrant is called {quoted(row.name)}" if row.name else "this row names nobody"
                raise Invalid("bad_file", f"Line {row.line}: {cause}. Give an e-mail address.", item="file")
            for pk in [named] if named else by_address.get(row.address, ()):
                _once(entries, pk, group, row)
            if not named:
                _once(addresses, row.address, group, row)
        for group in set(entries.values()):
            for batch in Paginator([pk for pk in entries if entries[pk] == group], BATCH):
                Entrant.objects.filter(pk__in=list(batch)).update(group=group)
        list_addresses(tournament, addresses)
        done = Assigned(len(entries), len(addresses.keys() - by_address.keys()), tournament.groups[known:])
        entry.details = {"entrants": done.entrants, "yet_to_join": done.waiting}
    return done


def _entries(tournament: Tournament) -> tuple[dict[str, int], dict[str, set[int]]]:
    """Their ids by name, and by address. A team goes by its first member's, and a bot by its owner's."""
    model = get_user_model()
    own = [f"user__{each.name}" for each in model._meta.fields if each.name == model.get_email_field_name()]
    entries = tournament.entrants.filter(NOT_A_HOST, merged_into=None)
    by_name, by_address = {}, defaultdict(set)
    for pk, name, *addresses in entries.values_list("pk", "name", "email", *own):
        by_name[folded(name)] = pk
        for address in filter(None, addresses):
            by_address[address.lower()].add(pk)
    return by_name, by_address


def _once(groups: dict[Key, str], key: Key, group: str, row: Listed) -> None:
    if (first := groups.setdefault(key, group)) != group:
        message = (
            f"Line {row.line}: {quoted(row.address or row.name)} is in two groups, {listed([first, group])}."
        )
        raise Invalid("bad_file", message, item="file")
