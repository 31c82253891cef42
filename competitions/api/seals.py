"""Seals, receipts, the draw's randomness and corrections."""

from typing import Any

from django.http import Http404, HttpResponse
from rest_framework import serializers
from rest_framework.request import Request

from ..core import limits
from ..people.access import Access
from ..publishing import seals
from ..publishing.corrections import open_correction, withdraw_correction
from ..publishing.downloads import receipt_download
from ..publishing.draw import record_randomness
from ..publishing.sealing import request_seal
from .base import Endpoint, Who, operation
from .fields import Body, Moment, Text
from .paging import Paged, each, page_of, paged
from .runs import RunSerializer


class SealSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    version = serializers.IntegerField(help_text="Of the result that it is for.")
    digest = serializers.CharField()
    sealed_at = Moment()
    reason = serializers.CharField(help_text="Why the seal before it was reopened.")
    round = serializers.IntegerField(allow_null=True, help_text="The beacon's, for a lottery.")
    round_at = Moment(allow_null=True)
    source_name = serializers.CharField(help_text="A source in its place, which rests on the host's word.")


class RandomnessSerializer(Body):
    value = Text(limits.TITLE_LENGTH, help_text="The round's signature in hex, or what the source showed.")


class CorrectionSerializer(serializers.Serializer):
    seal = serializers.IntegerField(source="seal.number", help_text="The one that it reopened.")
    reason = serializers.CharField()
    opened_at = Moment()
    withdrawn_at = Moment(allow_null=True)


class NewCorrectionSerializer(Body):
    reason = Text(limits.NOTE_LENGTH, help_text="Everyone can read it at once, and for good.")


class Seals(Endpoint):
    @operation("list_seals", Who.ANYONE, query=Paged(), returns=page_of(SealSerializer))
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """Newest first. Each supersedes those before it."""
        return paged(request, seals.seals_of(access.tournament), each(SealSerializer))

    @operation("seal", Who.HOST, returns=RunSerializer, status=202)
    def post(self, request: Request, access: Access) -> Any:
        """Refused while the review has an obstacle. The stage becomes `sealed` when the run is done."""
        return RunSerializer(request_seal(access.tournament, host=request.user)).data


class Receipt(Endpoint):
    @operation("read_receipt", Who.ACCOUNT, bots=True, returns={(200, "application/json"): dict})
    def get(self, request: Request, access: Access, number: int) -> HttpResponse:
        """Your own, as `verify --receipt` reads it. Not found unless you entered."""
        return receipt_download(seals.seal_numbered(access.tournament, number), seals.own_entry(access))


class Randomness(Endpoint):
    @operation("read_randomness", Who.ANYONE, returns=RandomnessSerializer)
    def get(self, request: Request, access: Access) -> Any:
        """Not found until it has been fetched or given."""
        recorded = seals.randomness_of(access.tournament)
        if recorded is None:
            raise Http404("There is no randomness yet.")
        return RandomnessSerializer(recorded).data

    @operation("record_randomness", Who.HOST, body=RandomnessSerializer(), returns=RandomnessSerializer)
    def put(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """For a sealed lottery. A signature is verified, and no value can ever be replaced."""
        return RandomnessSerializer(record_randomness(access.tournament, host=request.user, **body)).data


class Corrections(Endpoint):
    @operation("list_corrections", Who.ANYONE, query=Paged(), returns=page_of(CorrectionSerializer))
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """Newest first. That one is open while the stage is `correcting`."""
        corrections = access.tournament.corrections.select_related("seal").defer("seal__public_part")
        return paged(request, corrections, each(CorrectionSerializer))

    @operation(
        "open_correction", Who.HOST, body=NewCorrectionSerializer(), returns=CorrectionSerializer, status=201
    )
    def post(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """Let outcomes and entrants change again. Then review, seal and publish as before."""
        return CorrectionSerializer(open_correction(access.tournament, host=request.user, **body)).data


class Withdrawal(Endpoint):
    @operation("withdraw_correction", Who.HOST, returns=CorrectionSerializer)
    def post(self, request: Request, access: Access) -> Any:
        """Of the open correction, once its changes are put back. The last seal then stands again."""
        return CorrectionSerializer(withdraw_correction(access.tournament, host=request.user)).data
