"""The public side of a seal. Its digest is all that depends on anything private."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime

from django.db.models import QuerySet
from django.http import Http404

from scoring import results
from scoring.cutoffs import standing_at
from scoring.kinds.text import unpack
from scoring.results.digest import submission_digest

from ..conf import setting
from ..forecasts.standing import own_forecasts
from ..models import Entrant, Randomness, Seal, Tournament
from ..people.access import Access
from ..test_sets.submissions import cells_of, final_of

Made = tuple[int, str, datetime | None]  # a question's number, a packed forecast and its time


def seals_of(tournament: Tournament) -> QuerySet[Seal]:
    """Newest first, superseded ones too."""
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
    """Whatever its status: one who was removed has the most use for a receipt."""
    if access.entrant is None:
        raise Http404("Only those who entered this tournament have forecasts in it.")
    return access.entrant


def receipt_of(seal: Seal, entrant: Entrant) -> results.Receipt:
    """The same whenever it is asked for, because the first seal ended all forecasting."""
    history = list(own_forecasts(entrant).values_list("question__number", "packed", "made_at"))
    if entrant.tournament.checkpoints > 1:
        history = _at_checkpoints(entrant.tournament, history)
    made = (results.Forecast(number, unpack(packed), at) for number, packed, at in history)
    final = final_of(entrant)
    digest = submission_digest(cells_of(final) if final else None)
    return replace(public_part_of(seal).receipt(entrant.number, made), submission=digest)


def _at_checkpoints(tournament: Tournament, history: list[Made]) -> list[Made]:
    """Those that stand at any checkpoint, live or not. All of a busy bot's would be too many to verify."""
    own = defaultdict(list)
    kept: list[Made] = []
    for made in history:
        own[made[0]].append((made, made[2]))
    for question in tournament.questions.defer("description"):
        times = question.schedule(tournament.checkpoints).times()
        kept += dict.fromkeys(filter(None, standing_at(own[question.number], times)))
    return kept
