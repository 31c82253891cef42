"""Published results and their bundles."""

from typing import Any

from django.http import StreamingHttpResponse
from rest_framework import serializers
from rest_framework.request import Request

from ..formats.base import format_of
from ..models import Result
from ..people.access import Access
from ..publishing import results
from ..publishing.downloads import bundle_download
from ..publishing.finish import plan_finish, request_finish
from ..publishing.publication import request_publication
from .base import Endpoint, Who, operation
from .fields import Body, Flag, Moment
from .paging import Paged, each, page_of, paged
from .runs import RunSerializer
from .seals import SealSerializer


class VersionSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    published_at = Moment()
    reason = serializers.CharField(help_text="For a correction.")
    mechanism = serializers.CharField(help_text="The one that decided.")
    drawn_from = serializers.IntegerField(
        allow_null=True, help_text="For a lottery's correction, the version whose order it keeps."
    )
    seal = SealSerializer()


class PlacingSerializer(serializers.Serializer):
    place = serializers.IntegerField()
    forecaster = serializers.CharField(source="name")
    number = serializers.IntegerField()
    cents = serializers.IntegerField()
    public_rank = serializers.IntegerField(allow_null=True, help_text="On the public board at sealing.")


class LeaderSerializer(serializers.Serializer):
    forecaster = serializers.CharField(source="name")
    number = serializers.IntegerField()
    chance = serializers.FloatField(allow_null=True, help_text="Of winning, under a lottery.")


class ContenderSerializer(serializers.Serializer):
    mechanism = serializers.CharField()
    leaders = LeaderSerializer(many=True, help_text="Those ranked first, or a lottery's favourites.")
    more = serializers.IntegerField(help_text="Others who share first place.")
    winner_rank = serializers.IntegerField(allow_null=True, help_text="The actual winner's.")
    winner_chance = serializers.FloatField(allow_null=True)
    error = serializers.FloatField(help_text="The standard error of simulated chances, or else 0.")


class ResultSerializer(VersionSerializer):
    podium = PlacingSerializer(many=True, help_text=f"Up to {results.NAMED} for each of the first 3 places.")
    passed_over = serializers.ListField(child=serializers.IntegerField(), help_text="Entrant numbers.")
    contenders = ContenderSerializer(many=True, help_text="Who would have won under each mechanism.")
    secret_targets = serializers.BooleanField(help_text="Then only hosts can have its bundle.")


class FinishSerializer(Body):
    confirmed = Flag(required=False, help_text="Without it, the refusal says what would be done.")


class Finish(Endpoint):
    @operation("finish", Who.HOST, body=FinishSerializer(), returns=RunSerializer, status=202)
    def post(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """End a tournament that has no prizes and no lottery, then review, seal and publish it in one run.

        Questions with no outcome are annulled, those that never opened stay as drafts, and look-alike
        entrants are kept. A test set's deadline moves to now if it has not come. A second request gets the
        same run.
        """
        if not body.get("confirmed"):
            plan_finish(access.tournament).ask_to_confirm()
        return RunSerializer(request_finish(access.tournament, host=request.user)).data


class Results(Endpoint):
    @operation("list_results", Who.ANYONE, query=Paged(), returns=page_of(VersionSerializer))
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """Every published version. The first is the newest, and stands."""
        return paged(request, results.results_of(access.tournament), each(VersionSerializer))

    @operation("publish", Who.HOST, returns=RunSerializer, status=202)
    def post(self, request: Request, access: Access) -> Any:
        """A lottery needs its randomness first. The stage becomes `published` when the run is done."""
        return RunSerializer(request_publication(access.tournament, host=request.user)).data


class OneResult(Endpoint):
    @operation("read_result", Who.ANYONE, returns=ResultSerializer)
    def get(self, request: Request, access: Access, version: int) -> Any:
        """It never changes, but for people's names."""
        return ResultSerializer(_described(results.result_numbered(access.tournament, version))).data


class Places(Endpoint):
    @operation("list_places", Who.ANYONE, query=Paged(), returns=page_of(PlacingSerializer))
    def get(self, request: Request, access: Access, version: int, query: dict[str, Any]) -> Any:
        """Everyone who won a prize, and at least three places."""
        result = results.result_numbered(access.tournament, version)
        return paged(
            request, result.places, lambda page: each(PlacingSerializer)(results.placings(result, page))
        )


class Bundle(Endpoint):
    @operation("download_bundle", Who.ANYONE, returns={(200, "application/zip"): bytes})
    def get(self, request: Request, access: Access, version: int) -> StreamingHttpResponse:
        """The file that `verify` reads. With `secret_targets`, only hosts can have it."""
        return bundle_download(access, version)


def _described(result: Result) -> dict[str, Any]:
    return vars(result) | {
        "seal": result.seal,
        "podium": [placing for step in results.podium(result) for placing in step.placings],
        "contenders": results.contenders(result),
        "secret_targets": format_of(result.tournament).keeps_targets_secret(),
    }
