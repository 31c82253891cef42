"""A person's answer to whether a series may link one of their entries to their others."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from ..core.errors import Conflict
from ..models import Bot, Entrant, Series, SeriesConsent, SeriesPart, Tournament, User
from ..people.access import bot_of, entries_of
from .access import SeriesAccess
from .members import forget_members
from .parts import part_of


@dataclass(frozen=True)
class OwnEntry:
    entrant: Entrant
    tournament: Tournament
    linked: bool | None  # None until they answer

    @property
    def key(self) -> str:
        return f"{self.tournament.slug}/{self.entrant.bot_id or ''}"

    @property
    def is_asked(self) -> bool:
        is_counted = self.entrant.status == Entrant.Status.ACTIVE and not self.entrant.walked_in
        return self.linked is None and is_counted


def answer_on_entering(tournament: Tournament, user: User, *, linked: bool = True) -> None:
    """For a door that has said that the entry will be linked. Joining a team undoes no earlier refusal."""
    if (part := part_of(tournament)) and not (linked and is_linked(tournament, user) is False):
        _store(part.series, tournament, user, bot_of(user), linked)


def answer_for(tournament: Tournament, user: User, *, linked: bool) -> None:
    """Answer for the user's entry in this tournament, or their bot's if they came with its token."""
    if (part := part_of(tournament)) is None:
        raise Conflict("no_series", "This tournament is in no series.")
    _store(part.series, tournament, user, bot_of(user), linked)


@transaction.atomic
def answer(access: SeriesAccess, keys: Iterable[str], *, linked: bool) -> None:
    """Answer for those of the user's own entries that have these keys."""
    own = {each.key: each for each in own_entries(access)}
    if not (keys := sorted(set(keys))) or not own.keys() >= set(keys):
        raise Conflict("not_an_entrant", "Nothing was saved, because that entry is no longer in this series.")
    for key in keys:
        _store(access.series, own[key].tournament, access.user, own[key].entrant.bot, linked)


def is_linked(tournament: Tournament, user: User) -> bool | None:
    """None if they have not answered, or if the tournament is in no series."""
    if not user.is_authenticated:
        return None
    series = tournament.series_parts.filter(removed_at=None).values("series")
    answers = SeriesConsent.objects.filter(tournament=tournament, series__in=series, user=user.pk)
    return answers.filter(bot=bot_of(user)).values_list("agreed", flat=True).first()


def own_entries(access: SeriesAccess) -> list[OwnEntry]:
    """The user's entries and their bots', in the tournaments that they see."""
    if not access.entries:
        return []
    consents = access.series.consents.filter(user=access.user.pk).values_list("tournament", "bot", "agreed")
    answers: dict[tuple[int, int | None], bool] = {
        (tournament, bot): agreed for tournament, bot, agreed in consents
    }
    return [
        OwnEntry(entry, part.tournament, answers.get((entry.tournament_id, entry.bot_id)))
        for part in access.parts
        for entry in access.entries
        if entry.tournament_id == part.tournament_id
    ]


def series_that_ask(user: User, tournament: Tournament | None = None) -> QuerySet[Series]:
    """Those in which the user has an active entry, in this tournament or any, that awaits their answer."""
    if not user.is_authenticated:
        return Series.objects.none()
    answers = SeriesConsent.objects.alias(of_bot=Coalesce("bot", Value(0))).filter(
        user=user,
        tournament=OuterRef("tournament"),
        of_bot=Coalesce(OuterRef("bot"), Value(0)),
        series__parts__tournament=OuterRef("tournament"),
        series__parts__removed_at=None,
    )
    waiting = entries_of(user).filter(~Exists(answers), status=Entrant.Status.ACTIVE, walked_in=False)
    parts = SeriesPart.objects.filter(tournament__in=waiting.values("tournament"), removed_at=None)
    asking = parts.filter(tournament=tournament) if tournament else parts
    return Series.objects.filter(pk__in=asking.values("series")).order_by("id")


@transaction.atomic
def _store(series: Series, tournament: Tournament, user: User, bot: Bot | None, linked: bool) -> None:
    forget_members([tournament])
    series.consents.update_or_create(
        tournament=tournament,
        user_id=user.pk,
        bot=bot,
        defaults={"agreed": linked, "at": timezone.now()},
    )
