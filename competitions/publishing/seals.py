"""The public side of a seal. Its digest is all that depends on anything private."""

from django.db.models import QuerySet
from django.http import Http404

from scoring import results

from ..core.conf import setting
from ..formats.base import format_of
from ..models import Entrant, Randomness, Seal, Tournament
from ..people.access import Access


def seals_of(tournament: Tournament) -> QuerySet[Seal]:
    """A tournament's seals, newest first, including superseded ones."""
    return tournament.seals.defer("public_part")


def seal_numbered(tournament: Tournament, number: int) -> Seal:
    seal = tournament.seals.filter(number=number).first()
    if seal is None:
        raise Http404("No such seal.")
    return seal


def latest_seal_number(tournament: Tournament) -> int:
    return tournament.seals.values_list("number", flat=True).first() or 0


def public_part_of(seal: Seal) -> results.PublicSeal:
    return results.PublicSeal.from_bytes(bytes(seal.public_part))


def source_of(tournament: Tournament) -> results.Beacon | results.NamedSource | None:
    """The source of randomness that the first seal named, for good."""
    first = tournament.seals.last()
    return public_part_of(first).source if first else None


def randomness_of(tournament: Tournament) -> Randomness | None:
    return Randomness.objects.filter(tournament=tournament).first()


def beacon_address(beacon: results.Beacon) -> str:
    """Where the round's signature appears. Empty if this site is set never to fetch one."""
    server = setting("BEACON_URL").rstrip("/")
    return server and f"{server}/{beacon.chain.hash}/public/{beacon.round}"


def own_entry(access: Access) -> Entrant:
    """The reader's entry, whatever its status, because someone who was removed needs a receipt most."""
    if access.entrant is None:
        raise Http404("Only those who entered this tournament have forecasts in it.")
    return access.entrant


def receipt_of(seal: Seal, entrant: Entrant) -> results.Receipt:
    """An entrant's receipt. It is the same whenever it is made, as the first seal ended all forecasting."""
    return format_of(entrant.tournament).receipt(public_part_of(seal), entrant)
