"""Bundles and receipts as files."""

from django.http import HttpResponse, StreamingHttpResponse

from ..core.costly_work import COMPUTING
from ..core.errors import Forbidden
from ..core.http import attachment
from ..models import Entrant, Seal, Tournament
from ..people.access import Access
from . import seals
from .archives import bundle_chunks
from .results import result_numbered

LONG_HISTORY = 2_000  # a receipt lists every forecast on a private question


def bundle_download(access: Access, version: int) -> StreamingHttpResponse:
    result = result_numbered(access.tournament, version)
    if not access.sees_targets:
        message = "The rules keep this tournament's targets secret, so only its hosts can have the bundle."
        raise Forbidden("secret_targets", message)
    headers = attachment(bundle_name(result.tournament, result.version)) | {
        "Content-Length": str(result.bundle.size)
    }
    return StreamingHttpResponse(bundle_chunks(result), content_type="application/zip", headers=headers)


def receipt_download(seal: Seal, entrant: Entrant) -> HttpResponse:
    with COMPUTING.admit_if(entrant.forecasts.all()[LONG_HISTORY:].exists()):
        data = seals.receipt_of(seal, entrant).to_bytes()
    return HttpResponse(
        data, content_type="application/json", headers=attachment(receipt_name(entrant.tournament, seal))
    )


def bundle_name(tournament: Tournament, version: int) -> str:
    return f"result-{tournament.slug}-v{version}.zip"


def receipt_name(tournament: Tournament, seal: Seal) -> str:
    return f"receipt-{tournament.slug}-{seal.number}.json"
