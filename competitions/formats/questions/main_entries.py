"""An owner's choice of which of their entries is ranked."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from competitions.core.errors import Conflict
from competitions.core.locks import take_lock
from competitions.models import Entrant, Tournament
from competitions.people.access import EXCLUDED_STATUSES
from competitions.people.bots import entries_beside, make_main
from competitions.people.entrants import rescore

from .checkpoints import any_has_begun


def choice_is_open(tournament: Tournament) -> bool:
    """Whether owners can still choose their ranked entry, as they can until they could know who is ahead.

    Unlike `rules_locked`, this gives no private resolution away.
    """
    ended = Q(revealed=True) | Q(close_passed=True) | Q(draft=False, closes_at__lte=timezone.now())
    return not (
        tournament.sealed_at
        or tournament.reopened
        or tournament.questions.filter(ended).exists()
        or any_has_begun(tournament)
    )


@transaction.atomic
def choose_main_entry(entrant: Entrant) -> None:
    tournament = entrant.tournament
    take_lock(tournament)
    entrant.refresh_from_db(fields=["spare_of"])
    if not choice_is_open(tournament):
        raise Conflict(
            "choice_closed", "A question has closed or been scored, so your ranked entry is fixed."
        )
    if entries_beside(entrant).filter(status__in=EXCLUDED_STATUSES).exists():
        raise Conflict("excluded", "A host has excluded one of your entries, so your ranked entry is fixed.")
    make_main(entrant)
    rescore(tournament)
