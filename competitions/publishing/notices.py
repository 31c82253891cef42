"""Mailing a result."""

from collections.abc import Iterator, Sequence

from django.db import transaction
from django.db.models import Max, QuerySet

from ..core import limits
from ..core.errors import Conflict
from ..core.locks import lock_row
from ..models import Entrant, Letter, Notice, Tournament, User
from ..notifications.mail.invitations import MAILING_RESULTS, allowance_of
from ..notifications.mail.letters import require_mail, write_letter
from ..notifications.mail.notices import NoticeKind, letter_to
from ..people.addresses import digest_of, opt_out_path, willing_invitees
from ..people.host_actions import Stage, host_action
from .results import final_places


class ResultIsOut(NoticeKind):
    name = "result"

    def letters(self, notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
        return (letter_to(notice, entrant, version=notice.version) for entrant in readers)


class ImportedResult(NoticeKind):
    """The result, for imported entrants who have not claimed their entries. They get no other mail."""

    name = "imported"

    def readers(self, notice: Notice, count: int) -> list[Entrant]:
        unclaimed = _unclaimed_with_addresses(notice.tournament)
        return list(unclaimed.filter(number__gt=notice.reached, number__lte=notice.last or 0)[:count])

    def letters(self, notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
        willing = set(willing_invitees([entrant.email.lower() for entrant in readers]))
        tournament = notice.tournament
        place_of = final_places(tournament)
        for entrant in readers:
            if (address := entrant.email.lower()) in willing and place_of:
                opt_out = opt_out_path("address", digest_of(address))
                context = {"tournament": tournament, "name": entrant.name, "final": place_of(entrant.number)}
                yield write_letter(notice.kind, address, opt_out, tournament.timezone, **context)


@transaction.atomic
def announce_result(tournament: Tournament, version: int) -> None:
    """Queue the notice of a result, once for each version, however often this is called."""
    lock_row(tournament)
    if not tournament.notices.filter(version=version).exists():
        ResultIsOut.announce(tournament, version=version)


def mail_imported_results(tournament: Tournament, *, host: User) -> int:
    """Mail the result to as many imported entrants as the host's daily allowance covers.

    A later call goes on from there.
    """
    with host_action(tournament, by=host, action=MAILING_RESULTS, stages=[Stage.PUBLISHED]) as entry:
        require_mail()
        waiting = list(
            still_to_be_mailed(tournament).values_list("number", flat=True)[: limits.INVITEES_A_DAY]
        )
        if not waiting:
            raise Conflict("all_mailed", "Every imported entrant with an address has had their result.")
        if not (numbers := waiting[: allowance_of(host)]):
            message = (
                f"A host can mail {limits.INVITEES_A_DAY:,} people a day who have no account. Go on tomorrow."
            )
            raise Conflict("too_many_invitations", message)
        entry.details = {"addresses": len(numbers)}
        ImportedResult.announce(tournament, reached=numbers[0] - 1, last=numbers[-1])
    return len(numbers)


def still_to_be_mailed(tournament: Tournament) -> QuerySet[Entrant]:
    mailed = tournament.notices.filter(kind=ImportedResult.name).aggregate(last=Max("last"))["last"]
    return _unclaimed_with_addresses(tournament).filter(number__gt=mailed or 0)


def _unclaimed_with_addresses(tournament: Tournament) -> QuerySet[Entrant]:
    unclaimed = tournament.entrants.filter(claimable=True, status=Entrant.Status.ACTIVE)
    return unclaimed.exclude(email="").order_by("number")
