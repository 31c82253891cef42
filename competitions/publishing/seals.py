"""The public side of a seal. Its digest is all that depends on anything private."""

from dataclasses import replace
from datetime import datetime

from django.db.models import QuerySet
from django.http import Http404

from scoring import results
from scoring.cutoffs import NEVER
from scoring.kinds.text import unpack
from scoring.results.digest import submission_digest

from ..core.conf import setting
from ..formats.questions.forecasts.standing import SOUGHT, own_forecasts, seek_standing
from ..formats.submissions.submissions import cells_of, final_of
from ..models import Entrant, Forecast, Randomness, Seal, Tournament
from ..models.forecasts import OLDEST_FIRST
from ..people.access import Access

Made = tuple[int, str, datetime | None]  # a question's number, a packed forecast and its time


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
    public, final = public_part_of(seal), final_of(entrant)
    made = (results.Forecast(number, unpack(packed), at) for number, packed, at in _listed(public, entrant))
    digest = submission_digest(cells_of(final) if final else None)
    return replace(public.receipt(entrant.number, made), submission=digest)


def _listed(public: results.PublicSeal, entrant: Entrant) -> list[Made]:
    """The forecasts that a receipt could list. Under checkpoints, those that stand at any, live or not."""
    tournament, cutoffs = entrant.tournament, {each.number: each.cutoff for each in public.public_questions}
    wanted, whole = [], []
    for question in tournament.questions.defer("description"):
        if tournament.checkpoints > 1:
            wanted += [
                (entrant.pk, question.pk, at) for at in question.schedule(tournament.checkpoints).times()
            ]
        elif question.number in cutoffs:
            wanted.append((entrant.pk, question.pk, cutoffs[question.number] or NEVER))
        else:
            whole.append(question.pk)
    ids, fields = (
        list(dict.fromkeys(filter(None, seek_standing(wanted, "id")))),
        ("question__number", "packed", "made_at"),
    )
    listed = list(own_forecasts(entrant).filter(question__in=whole).values_list(*fields))
    for start in range(0, len(ids), SOUGHT):
        found = Forecast.objects.filter(pk__in=ids[start : start + SOUGHT])
        listed += found.order_by("question__number", *OLDEST_FIRST).values_list(*fields)
    return listed
