"""A person's forecasts and places across tournaments, and the link that shares them."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from ..core import limits
from ..core.http import full_url
from ..models import SharedRecord
from ..people.access import profile_of
from ..track_records.exports import record_download
from ..track_records.figures import PERIODS
from ..track_records.reading import TrackRecord, own_track_record, shared_track_record
from ..track_records.sharing import linked_slugs, share_record, shared_as, shared_by, withdraw_record
from .base import Endpoint, Who, operation
from .fields import Body, Several, Text
from .paging import Paged, PageSerializer, paged

MOST_LINKED = 10_000


class AccuracySerializer(serializers.Serializer):
    forecasts = serializers.IntegerField(help_text="One for each resolved question that was answered.")
    loss = serializers.FloatField(allow_null=True, help_text="Their mean.")
    compared = serializers.IntegerField(help_text="Those that had a crowd. The next three are about them.")
    compared_loss = serializers.FloatField(allow_null=True)
    crowd_loss = serializers.FloatField(allow_null=True)
    beat_crowd = serializers.IntegerField(help_text="How many had a lower loss than the crowd's.")


class PeriodAccuracySerializer(AccuracySerializer):
    start = serializers.DateField(help_text="In UTC.")


class TopicAccuracySerializer(AccuracySerializer):
    topic = serializers.CharField(help_text="Empty for the questions that have none.")


class CalibrationBinSerializer(serializers.Serializer):
    said = serializers.FloatField()
    happened = serializers.FloatField()
    count = serializers.IntegerField()


class RecordPlaceSerializer(serializers.Serializer):
    place = serializers.IntegerField(allow_null=True, help_text="Null if it is unranked, or was not drawn.")
    ranked = serializers.IntegerField()
    final = serializers.BooleanField(help_text="Otherwise it is the rank on the public board.")
    drawn = serializers.BooleanField(help_text="By a lottery.")


class RecordEntrySerializer(serializers.Serializer):
    tournament = serializers.CharField(source="slug")
    title = serializers.CharField()
    simulated = serializers.BooleanField()
    name = serializers.CharField(allow_null=True, help_text="Null for a team, in a shared record.")
    is_team = serializers.BooleanField()
    is_disqualified = serializers.BooleanField()
    forecasts = serializers.IntegerField()
    place = RecordPlaceSerializer(allow_null=True)


class RecordEntriesSerializer(PageSerializer):
    results = RecordEntrySerializer(many=True)


class TrackRecordSerializer(serializers.Serializer):
    name = serializers.CharField()
    updating = serializers.BooleanField(help_text="True until a worker has added the latest crowds.")
    accuracy = AccuracySerializer()
    calibration = CalibrationBinSerializer(many=True)
    period = serializers.CharField(help_text=f"Of `over_time`: one of {', '.join(PERIODS)}.")
    over_time = PeriodAccuracySerializer(many=True)
    topics = TopicAccuracySerializer(many=True)
    entries = RecordEntriesSerializer(help_text="A page of them, the newest tournament first.")


class RecordSharingSerializer(Body):
    name = Text(limits.NAME_LENGTH, help_text="The name on the record.")
    tournaments = Several(
        Text(limits.KEY_LENGTH), MOST_LINKED, help_text="Slugs: your entry in each is linked."
    )


class RecordLinkSerializer(serializers.Serializer):
    name = serializers.CharField(allow_null=True)
    tournaments = serializers.ListField(child=serializers.CharField())
    token = serializers.CharField(allow_null=True)
    url = serializers.CharField(allow_null=True, help_text="The page to pass on.")


class OwnRecord(Endpoint):
    @operation("read_track_record", Who.ACCOUNT, query=Paged(), returns=TrackRecordSerializer)
    def get(self, request: Request, query: dict[str, Any]) -> Any:
        """Your forecasts and places in every tournament. Private questions wait for the result."""
        return _record(request, own_track_record(request.user), profile_of(request.user).name)


class OwnRecordExport(Endpoint):
    @operation("export_track_record", Who.ACCOUNT, returns={(200, "text/csv"): str})
    def get(self, request: Request) -> Any:
        """A row for each forecast in your track record."""
        return record_download(own_track_record(request.user))


class RecordLink(Endpoint):
    @operation("read_record_link", Who.ACCOUNT, returns=RecordLinkSerializer)
    def get(self, request: Request) -> Any:
        """The link to your track record. It is null while the record is private."""
        return _link(request, shared_by(request.user))

    @operation(
        "share_track_record", Who.ACCOUNT, body=RecordSharingSerializer(), returns=RecordLinkSerializer
    )
    def put(self, request: Request, body: dict[str, Any]) -> Any:
        """Link these entries and no others. A link that you already have stays the same."""
        return _link(request, share_record(request.user, **body))

    @operation("withdraw_record_link", Who.ACCOUNT, status=204)
    def delete(self, request: Request) -> None:
        """The link never works again."""
        withdraw_record(request.user)


class OneSharedRecord(Endpoint):
    @operation("read_shared_record", Who.ANYONE, query=Paged(), returns=TrackRecordSerializer)
    def get(self, request: Request, token: str, query: dict[str, Any]) -> Any:
        """The entries that its owner linked, in listed tournaments and in those that you are in."""
        shared = shared_as(token)
        return _record(request, shared_track_record(shared, request.user), shared.name)


def _record(request: Request, record: TrackRecord, name: str) -> Any:
    figures = record.figures
    shown = {
        "name": name,
        "updating": record.awaits_crowd,
        "over_time": [vars(each) | {"start": start} for start, each in figures.over_time],
        "topics": [vars(each) | {"topic": topic} for topic, each in figures.topics],
        "entries": paged(request, record.entries, record.rows),
    }
    return TrackRecordSerializer(vars(figures) | shown).data


def _link(request: Request, shared: SharedRecord | None) -> Any:
    if shared is None:
        return RecordLinkSerializer({"tournaments": []}).data
    found = {"tournaments": linked_slugs(shared), "url": full_url(request, shared.get_absolute_url())}
    return RecordLinkSerializer(vars(shared) | found).data
