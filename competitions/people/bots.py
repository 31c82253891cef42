"""An account's named bots, and which of an owner's entries is ranked."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce

from ..core import limits
from ..core.errors import Conflict
from ..core.locks import lock_row
from ..formats.base import format_of
from ..models import Bot, Entrant, Tournament, User
from .access import EXCLUDED_STATUSES
from .names import clean_name

OWNER = Coalesce("entrant__spare_of", "entrant__number")  # of a forecast or a submission


@transaction.atomic
def create_bot(owner: User, name: str) -> Bot:
    """Create a bot, or return the one that the owner already has by that name."""
    bot, created = Bot.objects.get_or_create(owner=owner, name=clean_name(name))
    if created and owner.brierpatch_bots.count() > limits.BOTS:
        raise Conflict("too_many", f"You can have at most {limits.BOTS} bots.", item="name")
    return bot


def delete_bot(bot: Bot) -> None:
    if bot.entries.exists():
        raise Conflict("has_entries", "This bot has entered a tournament. Revoke its token to stop it.")
    bot.delete()


def entries_beside(entrant: Entrant) -> QuerySet[Entrant]:
    """This entry, and its owner's other entries in the tournament."""
    main = entrant.main_number
    return Entrant.objects.filter(Q(number=main) | Q(spare_of=main), tournament=entrant.tournament_id)


def ranks_one_entry(tournament: Tournament) -> bool:
    """Whether only one of an owner's entries is ranked, because a second could move everyone's scores."""
    harmless = tournament.mechanism == "standard" and tournament.options["missed"] == "neutral"
    return tournament.bots_can_win and not harmless and format_of(tournament).scores_every_entry


def barred_entries(tournament: Tournament) -> Q:
    """A filter for the entries that are scored but never ranked.

    Where bots cannot win it need not look for spares, since an owner has only one entry that is not a bot.
    """
    hosts = Q(status=Entrant.Status.HOST)
    if not tournament.bots_can_win:
        return hosts | Q(is_bot=True)
    return hosts | Q(spare_of__isnull=False) if ranks_one_entry(tournament) else hosts


def is_unranked_spare(entrant: Entrant) -> bool:
    return entrant.spare_of is not None and ranks_one_entry(entrant.tournament)


def lead_if_first(entrant: Entrant) -> None:
    """At a spare entry's first forecast, make it the main one if the main one has never forecast.

    That one may exist only to bring this bot in.
    """
    if entrant.spare_of is None or entrant.forecasts.exists():
        return
    lock_row(entrant.tournament)
    entrant.refresh_from_db(fields=["spare_of"])
    if would_lead(entrant):
        make_main(entrant)


def would_lead(entrant: Entrant) -> bool:
    main = entries_beside(entrant).get(spare_of=None)
    return main.status not in EXCLUDED_STATUSES and not main.forecasts.exists()


def make_main(entrant: Entrant) -> None:
    """Make this its owner's main entry, and the others spares. Call it with the tournament's row locked."""
    entries_beside(entrant).exclude(pk=entrant.pk).update(spare_of=entrant.number)
    entrant.spare_of = None
    entrant.save(update_fields=["spare_of"])
