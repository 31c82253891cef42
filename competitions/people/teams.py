"""Teams. Work comes into one only by a merge, and nobody who has seen a team's work enters again."""

from django.db import transaction
from django.db.models import Count, Max
from django.http import Http404
from django.urls import reverse

from ..core.errors import Conflict, Forbidden
from ..core.features import PERSONAL_DATA
from ..core.locks import take_lock
from ..formats.base import format_of
from ..models import Entrant, IdempotencyKey, Tournament, User
from ..models.people import new_token
from ..signals import members_changed
from .access import Access, entries_of, is_open_to_all, profile_of
from .addresses import address_of
from .entry import has_work, may_answer_first, next_number, require_newcomer
from .groups import listed_group
from .host_actions import host_action, require_reason
from .mentions import mentions_of
from .names import free_name


def members_of(entrant: Entrant) -> list[User]:
    """An entry's members. To list many teams, select `user` and prefetch `teammates__user`."""
    return list(filter(None, [entrant.user, *(mate.user for mate in entrant.teammates.all())]))


def members_for_hosts(entrant: Entrant) -> list[dict[str, str]]:
    return [
        {"id": str(user.pk), "name": str(profile_of(user)), "contact": address_of(user)}
        for user in members_of(entrant)
    ]


def largest_team(tournament: Tournament) -> int:
    return 1 + (
        tournament.entrants.annotate(mates=Count("teammates")).aggregate(most=Max("mates"))["most"] or 0
    )


def team_path(entrant: Entrant) -> str | None:
    """The path of the link that joins this team, or None until a member has made one."""
    arguments = [entrant.tournament.slug, entrant.team_token]
    return reverse("competitions:join_team", args=arguments) if entrant.team_token else None


def team_for(tournament: Tournament, token: str) -> Entrant:
    team = (
        tournament.entrants.filter(team_token=token, status=Entrant.Status.ACTIVE).first() if token else None
    )
    if team is None:
        raise Http404("This team link was replaced. Ask the team for its new one.")
    return team


@transaction.atomic
def renew_team_link(tournament: Tournament, user: User) -> Entrant:
    """Give the user's team a new link, which ends the earlier one."""
    _require_unfrozen(tournament)
    entrant = _active_entry(tournament, user)
    entrant.team_token = new_token()
    entrant.save(update_fields=["team_token"])
    return entrant


@transaction.atomic
def join_team(tournament: Tournament, user: User, token: str) -> Entrant:
    """Add the user to the team whose link this is, with any teammates and work that they have.

    Making the link is that team's consent, and using it is theirs.
    """
    _require_unfrozen(tournament)
    team, own = team_for(tournament, token), entries_of(user).filter(tournament=tournament).first()
    if own == team:
        return team
    require_can_join(team, user)
    if own is None:
        team.teammates.create(user=user)
        return team
    team.teammates.create(user=members_of(own)[0], spare_number=own.number)
    own.teammates.update(entrant=team)
    for part in PERSONAL_DATA:
        part.join_team(own, team)
    if has_work(own):
        _absorb(team, own)
    else:
        own.delete()
    return team


def needs_merge(entrant: Entrant | None) -> bool:
    """Whether this entry would bring teammates or work into a team that it joined."""
    return entrant is not None and (entrant.teammates.exists() or has_work(entrant))


def takes_merges(tournament: Tournament) -> bool:
    return format_of(tournament).takes_merges()


def require_can_join(team: Entrant, user: User) -> None:
    """Refuse a user who cannot join this team.

    Call it before offering the team, and again on joining. For someone who is signed out, only the team is
    checked.
    """
    tournament = team.tournament
    _require_teams_can_change(tournament)
    own = _entry_to_bring(team, user) if user.is_authenticated else None
    members, joining = 1 + team.teammates.count(), 1 + (own.teammates.count() if own else 0)
    if members + joining > tournament.team_size:
        state = "This team is full" if joining == 1 else f"Together you would be {members + joining}"
        raise Conflict("team_full", f"{state}: the limit is {tournament.team_size}.")
    if own and has_work(own):
        format_of(tournament).check_merge(team, own)


def loses_teams_by_answering(access: Access) -> bool:
    """Whether they could join a team now, and cannot once they have forecast or submitted."""
    tournament, entrant = access.tournament, access.entrant
    if tournament.team_size == 1 or tournament.is_past_deadline or takes_merges(tournament):
        return False
    if access.is_walk_in:
        return False
    if entrant is None:
        return may_answer_first(access)
    return access.can_forecast and not (has_work(entrant) or entrant.teammates.exists())


@transaction.atomic
def leave_team(tournament: Tournament, user: User) -> Entrant | None:
    """Take the user out of their team. They get a new entry only if the team had no work for them to see."""
    _require_unfrozen(tournament)
    team = _active_entry(tournament, user)
    if not team.teammates.exists():
        raise Conflict("not_in_a_team", "You are the only member of this entry, so you cannot leave it.")
    return _take_out(tournament, team, user)


def remove_member(team: Entrant, member_id: str, *, host: User, reason: str) -> None:
    """Take a member out of a team, as if they had left. `member_id` is their account's."""
    tournament, subject = team.tournament, f"entrant {team.number}"
    with host_action(
        tournament, by=host, action="remove member", subject=subject, reason=require_reason(reason)
    ):
        stored = tournament.entrants.filter(pk=team.pk).first()
        members = {str(user.pk): user for user in members_of(stored)} if stored else {}
        if not stored or member_id not in members:
            raise Conflict("not_a_member", "That person is not in this team.", item="member")
        if len(members) == 1:
            raise Conflict("not_in_a_team", "That is this entry's only member. Remove the entrant instead.")
        _take_out(tournament, stored, members[member_id])


def drop_member(team: Entrant, user: User) -> int | None:
    """Take a member out of a team that has others, and return the entrant number that they gave up to join.

    The team's link ends, because they know it.
    """
    leaving = team.teammates.filter(user=user).first()
    if leaving is None:
        leaving = team.teammates.all()[0]
        team.user_id, team.email = leaving.user_id, ""
    if mentions_of([profile_of(user).name]).search(team.name):
        team.name = free_name(team, f"Team {team.number}")
    leaving.delete()
    team.team_token = ""
    team.save(update_fields=["user", "email", "name", "team_token"])
    members_changed.send(Entrant, entrant=team)
    return leaving.spare_number


def _take_out(tournament: Tournament, team: Entrant, user: User) -> Entrant | None:
    spare_number = drop_member(team, user)
    if has_work(team) or tournament.is_past_deadline or team.status != Entrant.Status.ACTIVE:
        tournament.former_entrants.create(user=user)
        return None
    own = Entrant(
        tournament=tournament, number=spare_number or next_number(tournament), user=user, is_bot=team.is_bot
    )
    own.name, own.group = free_name(own, f"Entrant {own.number}"), listed_group(tournament, user)
    own.save()
    for part in PERSONAL_DATA:
        part.leave_team(team, own)
    return own


def _absorb(team: Entrant, other: Entrant) -> None:
    """Give the team an entry's work. What is left of that entry names nobody, and is on no board."""
    format_of(team.tournament).merge_work(team, other)
    # A request that is retried after the merge must still be stored only once.
    taken = IdempotencyKey.objects.filter(entrant=team).values("key")
    IdempotencyKey.objects.filter(entrant=other, key__in=taken).delete()
    IdempotencyKey.objects.filter(entrant=other).update(entrant=team)
    other.absorbed.update(merged_into=team)
    other.merged_into, other.status = team, Entrant.Status.REMOVED
    other.user, other.email, other.reason, other.team_token, other.group = None, "", "", "", ""
    other.name = free_name(other, f"Merged entry {other.number}")
    other.save()


def _entry_to_bring(team: Entrant, user: User) -> Entrant | None:
    """The user's entry, if they have one. It refuses a user who is not free to join."""
    tournament = team.tournament
    if tournament.entrants.filter(user__in=[user, team.user], bot__isnull=False).exists():
        raise Conflict("has_bots", "Someone whose named bots have entered cannot be in a team.")
    own = entries_of(user).filter(tournament=tournament).first()
    if own is None:
        require_newcomer(tournament, user)
        if not is_open_to_all(tournament):
            raise Forbidden(
                "not_an_entrant", "Join this tournament first, and then open the team's link again."
            )
    elif _active_entry(tournament, user).teammates.exists() and not takes_merges(tournament):
        raise Conflict("in_a_team", "You are in another team.")
    elif has_work(own) and not takes_merges(tournament):
        raise Conflict(
            "has_forecasts",
            "You have already forecast or submitted here, so you cannot join another entry. A friend who "
            "has not can join yours: send them the link on your Team page.",
        )
    if own and own.is_bot != team.is_bot:
        raise Conflict("bot_label", "A bot's entry and a person's cannot be one team.")
    return own


def _require_unfrozen(tournament: Tournament) -> None:
    take_lock(tournament)  # which waits for any forecast on its way
    _require_teams_can_change(tournament)


def _require_teams_can_change(tournament: Tournament) -> None:
    if tournament.team_size == 1:
        raise Conflict("no_teams", "This tournament has no teams.")
    if tournament.is_past_deadline:
        raise Conflict("teams_frozen", "Teams cannot change after the deadline.")


def _active_entry(tournament: Tournament, user: User) -> Entrant:
    entrant = entries_of(user).filter(tournament=tournament, bot=None, status=Entrant.Status.ACTIVE).first()
    if entrant is None:
        raise Forbidden("not_an_entrant", "Only an active entrant of this tournament can do that.")
    return entrant
