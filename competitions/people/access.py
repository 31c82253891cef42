"""Who someone is in a tournament."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Lower
from django.http import Http404

from ..core.conf import setting
from ..core.errors import Hidden
from ..formats.base import format_of
from ..models import Bot, Entrant, FormerEntrant, Host, Profile, Teammate, Tournament, User
from .addresses import verified_address

MEMBER_STATUSES = (Entrant.Status.ACTIVE, Entrant.Status.DISQUALIFIED)
EXCLUDED_STATUSES = (Entrant.Status.REMOVED, Entrant.Status.DISQUALIFIED)  # left off the boards
NOT_A_HOST = ~Q(status=Entrant.Status.HOST)  # a filter for entries
NOT_BY_A_HOST = ~Q(entrant__status=Entrant.Status.HOST)  # and for forecasts


def is_administrator(user: User) -> bool:
    """Administrators host every tournament, and so can enter none."""
    return bool(getattr(user, "is_superuser", False))


def bot_of(user: User) -> Bot | None:
    """The bot whose token the request came with. It has its own entry, and none of its owner's rights."""
    return getattr(user, "brierpatch_bot", None)


def is_host(tournament: Tournament, user: User) -> bool:
    if not user.is_authenticated or bot_of(user):
        return False
    if is_administrator(user):
        return True
    return tournament.hosts.filter(user=user, active=True).exists()


def profile_of(user: User) -> Profile:
    """The user's profile; an unsaved one if they have never had a reason for it."""
    return getattr(user, "brierpatch_profile", None) or Profile(user=user)


def may_create_tournaments(user: User) -> bool:
    if not user.is_authenticated or bot_of(user):
        return False
    if is_administrator(user) or setting("WHO_MAY_HOST") == "everyone" or profile_of(user).may_host:
        return True
    return hasattr(user, "has_perm") and user.has_perm("competitions.add_tournament")


@dataclass(frozen=True)
class Access:
    """One person's roles in one tournament. Each fact costs a query only when it is asked for."""

    tournament: Tournament
    user: User
    browser_digest: str = ""  # from a walk-in's cookie, which only the tournament's own pages read

    @cached_property
    def is_host(self) -> bool:
        # Nobody both enters and hosts, which saves an entrant's every page a query.
        may_be_one = is_administrator(self.user) or not self.can_forecast
        return may_be_one and is_host(self.tournament, self.user)

    @cached_property
    def is_observer(self) -> bool:
        observers = self.tournament.hosts.filter(observes=True)
        may_be_one = bool(self.user.pk) and self.entrant is None and not bot_of(self.user)
        return may_be_one and observers.filter(user=self.user.pk).exists()

    @cached_property
    def entrant(self) -> Entrant | None:
        """This person's entry or their team's, whatever its status. A host who answers is no entrant."""
        entry = self.forecaster
        return None if entry and entry.is_host else entry

    @cached_property
    def forecaster(self) -> Entrant | None:
        """The entry that holds this person's forecasts: `entrant`, or a host's own if they answered."""
        entrants, user, bot = self.tournament.entrants, self.user.pk, bot_of(self.user)
        if not user:
            return self.held_walk_in
        own = next(iter(entrants.filter(user=user, bot=bot)), None)
        if own or bot or self.tournament.team_size == 1:
            return own
        return entrants.filter(teammates__user=user).first()

    @cached_property
    def held_walk_in(self) -> Entrant | None:
        """The walk-in that this browser holds. It is their `entrant` only while nobody is signed in."""
        if not self.browser_digest:
            return None
        return next(iter(self.tournament.entrants.filter(browser_digest=self.browser_digest)), None)

    @property
    def is_walk_in(self) -> bool:
        return not self.user.is_authenticated and self.entrant is not None

    @property
    def is_known(self) -> bool:
        """Whether they are more than a visitor: signed in, or a walk-in."""
        return self.user.is_authenticated or self.is_walk_in

    @property
    def may_keep_walk_in(self) -> bool:
        """Whether they are signed in, and have no part here that stops them taking this browser's walk-in."""
        is_offered = self.user.is_authenticated and self.held_walk_in is not None
        return is_offered and not (self.entrant or self.is_host or self.is_observer)

    @cached_property
    def waiting_entry(self) -> Entrant | None:
        """An imported entry that their address can claim."""
        if self.entrant or bot_of(self.user):
            return None
        return waiting_entries(self.user).filter(tournament=self.tournament).first()

    @cached_property
    def owns_a_member(self) -> bool:
        """Whether this person's own entry, or one of their bots', is a member of the tournament."""
        members = self.tournament.entrants.filter(status__in=MEMBER_STATUSES)
        return bool(self.user.pk) and members.filter(user=self.user.pk).exists()

    @property
    def is_member(self) -> bool:
        return self.entrant is not None and self.entrant.status in MEMBER_STATUSES

    @property
    def takes_part(self) -> bool:
        return self.is_member or self.is_host

    @property
    def can_forecast(self) -> bool:
        return self.entrant is not None and self.entrant.status == Entrant.Status.ACTIVE

    @property
    def answers_as_host(self) -> bool:
        """Whether they may answer questions without joining, for a score but no rank."""
        return format_of(self.tournament).hosts_can_answer and self.entrant is None and self.is_host

    @property
    def may_answer(self) -> bool:
        return self.can_forecast or self.answers_as_host

    @property
    def is_forecaster(self) -> bool:
        """Whether they have forecasts of their own to read here, or could have."""
        return self.is_member or self.answers_as_host

    @property
    def sees_tournament(self) -> bool:
        hidden = self.tournament.visibility == Tournament.Visibility.MEMBERS
        return not hidden or self.is_member or self.is_host or self.is_observer or self.owns_a_member

    @property
    def sees_private(self) -> bool:
        """Whether private scores, and a private question's outcome, may be shown."""
        if self.tournament.published_at:
            return True
        return self.is_host and format_of(self.tournament).private_is_open()

    @property
    def sees_targets(self) -> bool:
        """Whether anything may be shown from which private targets could be worked out, such as a bundle."""
        return self.sees_private and (not format_of(self.tournament).keeps_targets_secret() or self.is_host)

    @property
    def may_open_private(self) -> bool:
        return self.is_host and format_of(self.tournament).awaits_opening()


def needs_invitation(tournament: Tournament) -> bool:
    """Whether joining takes an invitation.

    In a members-only tournament it does even if entry is open, or anyone who guessed the address could walk
    in.
    """
    if tournament.visibility == Tournament.Visibility.MEMBERS:
        return tournament.entry != Tournament.Entry.APPROVAL
    return tournament.entry == Tournament.Entry.INVITATION


def is_open_to_all(tournament: Tournament) -> bool:
    is_open = tournament.entry == Tournament.Entry.OPEN and not tournament.domains
    return is_open and not needs_invitation(tournament)


def entries_of(user: User) -> QuerySet[Entrant]:
    """The user's entries in every tournament: their own, their teams' and their bots'."""
    return Entrant.objects.filter(
        Q(user=user) | Q(pk__in=Teammate.objects.filter(user=user).values("entrant")), NOT_A_HOST
    )


def host_entries_of(user: User) -> QuerySet[Entrant]:
    """The entries that hold the user's answers as a host, which `entries_of` leaves out."""
    return Entrant.objects.filter(user=user, status=Entrant.Status.HOST)


def waiting_entries(user: User) -> QuerySet[Entrant]:
    """Imported entries with the user's verified address, in tournaments where they have no part yet."""
    address = "" if is_administrator(user) else verified_address(user)
    if not address:
        return Entrant.objects.none()
    imported = Entrant.objects.alias(address=Lower("email")).filter(
        claimable=True, address=Lower(Value(address)), tournament__importing_at=None
    )
    for parts in entries_of(user), Host.objects.filter(user=user), FormerEntrant.objects.filter(user=user):
        imported = imported.exclude(Q(tournament__in=parts.values("tournament")))
    return imported.select_related("tournament").order_by("-tournament", "number")


def access_to(slug: str, user: User, browser_digest: str = "") -> Access:
    """The user's access to a tournament, or a 404 if they may not see it. Every door starts here."""
    access = access_to_join(slug, user, browser_digest)
    if not access.sees_tournament:
        raise why_outside(access)
    return access


def access_to_join(slug: str, user: User, browser_digest: str = "") -> Access:
    """Like `access_to`, but also for an outsider who may ask to join or claim an entry.

    Check `sees_tournament` before showing any of it. One that the user may not know of is a 404.
    """
    for tournament in Tournament.objects.filter(slug=slug, importing_at=None):
        access = Access(tournament, user, browser_digest)
        if (
            access.sees_tournament
            or access.entrant
            or access.held_walk_in
            or not needs_invitation(tournament)
            or access.waiting_entry
        ):
            return access
    raise Http404("No such tournament.")


def why_not_entered(access: Access) -> str:
    """What to tell someone who wants what only entrants have. Only those who could join are told to."""
    if access.is_host:
        return "That is for entrants, and a host can never enter their own tournament."
    if access.is_observer:
        return "That is for entrants. As an observer you see the hidden crowd, so you can never enter."
    if access.entrant and access.entrant.status == Entrant.Status.REMOVED:
        return "That is for entrants, and you were removed from this tournament."
    return "That is for entrants. Join first, and wait for a host's approval if it is needed."


def why_outside(access: Access) -> Hidden:
    if access.waiting_entry:
        return Hidden("unclaimed", "An entry with your address is waiting here. Claim it to come in.")
    if access.entrant is None:
        return Hidden(
            "members_only", "This tournament is for members only. You can ask its hosts to let you in."
        )
    if access.entrant.status == Entrant.Status.REMOVED:
        return Hidden("removed", f"You were removed from this tournament: {access.entrant.reason}")
    return Hidden("pending", "You have asked to join. You can see this tournament once a host lets you in.")
