"""Series: one table across several tournaments."""

from typing import Any

from django.http import Http404, HttpResponseBase
from rest_framework import serializers
from rest_framework.request import Request

from ..core import limits
from ..core.errors import Forbidden, Hidden, Invalid
from ..core.http import csv_download
from ..models import Tournament, User
from ..people.access import Access, access_to
from ..series import consent, hosting
from ..series.access import SeriesAccess, access_to_series, findable_series
from ..series.changes import changes_seen
from ..series.rows import Row, Standings, gradebook
from ..series.table import DIGITS
from .base import Endpoint, Who, operation
from .fields import Body, Flag, Moment, Several, Text, Whole
from .paging import Paged, each, page_of, paged


class SeriesSettingsSerializer(Body):
    title = Text(200)
    description = Text(limits.TEXT_LENGTH, required=False, help_text="Markdown.")
    best = Whole(
        min_value=1,
        max_value=limits.SERIES_TOURNAMENTS,
        required=False,
        allow_null=True,
        help_text="How many of each person's results count. Null, the default, is all of them.",
    )


class NewSeriesSerializer(SeriesSettingsSerializer):
    slug = Text(60, help_text="Its name in addresses: letters, digits, hyphens and underscores.")
    tournaments = Several(
        Text(60), limits.SERIES_TOURNAMENTS, help_text="Slugs of at least one that you host."
    )


class SeriesSerializer(serializers.Serializer):
    slug = serializers.CharField()
    title = serializers.CharField()
    description = serializers.CharField()
    best = serializers.IntegerField(allow_null=True)


class SeriesChangeSerializer(serializers.Serializer):
    at = Moment()
    text = serializers.CharField()


class SeriesDetailSerializer(SeriesSerializer):
    tournaments = serializers.ListField(child=serializers.CharField(), help_text="Those that you may see.")
    changes = SeriesChangeSerializer(many=True, help_text="To what counts, since its first result.")
    is_host = serializers.BooleanField(help_text="Whether you host them all, and so get the whole table.")


class SeriesResultSerializer(serializers.Serializer):
    tournament = serializers.CharField()
    points = serializers.FloatField()
    counted = serializers.BooleanField()


class SeriesRowSerializer(serializers.Serializer):
    rank = serializers.IntegerField()
    name = serializers.CharField()
    is_bot = serializers.BooleanField()
    points = serializers.FloatField()
    is_own = serializers.BooleanField()
    tournaments = SeriesResultSerializer(many=True)


class SeriesTableFilter(Paged):
    search = Text(200, required=False, help_text="Part of the name.")


class EnteringSerializer(Body):
    """The body of any way into a tournament."""

    linked_in_series = Flag(
        default=True,
        help_text="In a tournament of a series, others will see this entry linked to your others there, "
        "unless this is false.",
    )


class LinkingSerializer(Body):
    linked_in_series = Flag(help_text="Whether the series' table may link this entry to your others.")


class AllSeries(Endpoint):
    @operation("list_series", Who.ANYONE, query=Paged(), returns=page_of(SeriesSerializer))
    def get(self, request: Request, query: dict[str, Any]) -> Any:
        """Those of your own tournaments, and then those of the listed ones."""
        return paged(request, findable_series(request.user), each(SeriesSerializer))

    @operation(
        "create_series", Who.ACCOUNT, body=NewSeriesSerializer(), returns=SeriesDetailSerializer, status=201
    )
    def post(self, request: Request, body: dict[str, Any]) -> Any:
        """A tournament is in one series at most. Those who have already entered are asked to be linked."""
        tournaments = [_named(slug, request.user) for slug in body.pop("tournaments")]
        series = hosting.create_series(host=request.user, tournaments=tournaments, **body)
        return _detail(SeriesAccess(series, request.user))


class OneSeries(Endpoint):
    @operation("read_series", Who.ANYONE, returns=SeriesDetailSerializer)
    def get(self, request: Request, series: str) -> Any:
        """You can see a series if you can see any of its tournaments."""
        return _detail(access_to_series(series, request.user))

    @operation(
        "change_series",
        Who.ACCOUNT,
        body=SeriesSettingsSerializer(partial=True),
        returns=SeriesDetailSerializer,
    )
    def patch(self, request: Request, series: str, body: dict[str, Any]) -> Any:
        """For the host who made it. Once it has shown a result, a change to `best` is dated and mailed."""
        access = access_to_series(series, request.user)
        hosting.update_series(access.series, host=request.user, **body)
        return _detail(access)


class SeriesTable(Endpoint):
    @operation(
        "read_series_table", Who.ANYONE, query=SeriesTableFilter(), returns=page_of(SeriesRowSerializer)
    )
    def get(self, request: Request, series: str, query: dict[str, Any]) -> Any:
        """Best first, from the published results of the tournaments that you may see. An entry whose owner
        has not agreed to be linked is a row of its own, except to someone who hosts all those tournaments.
        """
        access = access_to_series(series, request.user)
        standings = Standings(access, consent.own_entries(access), query.get("search", ""))
        return paged(request, standings, lambda page: [_row(access, row) for row in page])


class SeriesGradebook(Endpoint):
    @operation("export_series_gradebook", Who.ACCOUNT, returns={(200, "text/csv"): str})
    def get(self, request: Request, series: str) -> HttpResponseBase:
        """For someone who hosts all its tournaments: a row for each person, with their address."""
        access = access_to_series(series, request.user)
        if not access.is_host:
            raise Forbidden("hosts_only", "Only a host of every tournament in this series can do that.")
        return csv_download(f"{series}-gradebook.csv", *gradebook(access))


class SeriesTournament(Endpoint):
    @operation("add_to_series", Who.HOST, returns=SeriesDetailSerializer)
    def put(self, request: Request, access: Access, series: str) -> Any:
        """You must also have made the series, or host all its tournaments."""
        found = access_to_series(series, request.user).series
        hosting.add_tournament(found, access.tournament, host=request.user)
        return _detail(SeriesAccess(found, request.user))

    @operation("take_out_of_series", Who.ACCOUNT, status=204)
    def delete(self, request: Request, access: Access, series: str) -> None:
        """For the tournament's hosts, and the host who made the series. A series ends with its last one."""
        found = access_to_series(series, request.user).series
        hosting.take_out_tournament(found, access.tournament, host=request.user)


class OwnLinking(Endpoint):
    @operation("set_linked_in_series", Who.ENTRANT, body=LinkingSerializer(), returns=LinkingSerializer)
    def put(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """Agree, refuse or withdraw, for this tournament alone. In a team, each member answers."""
        consent.answer_for(access.tournament, request.user, linked=body["linked_in_series"])
        return body


def _named(slug: str, user: User) -> Tournament:
    try:
        return access_to(slug, user).tournament
    except (Http404, Hidden):
        raise Invalid("unknown_tournament", f"You host no tournament “{slug}”.", item="tournaments") from None


def _detail(access: SeriesAccess) -> Any:
    slugs = [part.tournament.slug for part in access.parts]
    more = {"tournaments": slugs, "changes": changes_seen(access), "is_host": access.is_host}
    return SeriesDetailSerializer(vars(access.series) | more).data


def _row(access: SeriesAccess, row: Row) -> dict[str, Any]:
    shown = {name: getattr(row, name) for name in ("rank", "name", "is_bot", "points", "is_own")}
    return shown | {
        "tournaments": [
            {
                "tournament": access.published[at].tournament.slug,
                "points": round(points, DIGITS),
                "counted": at in row.counted,
            }
            for at, points in sorted(row.results.items())
        ]
    }
