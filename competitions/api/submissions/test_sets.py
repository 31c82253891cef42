"""A test set: its solution, its data files, and submissions."""

from typing import Any, cast

from django.db import transaction
from django.http import HttpResponseBase
from django.utils import timezone
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ...core import limits
from ...core.arrival import arrival_of
from ...core.errors import Invalid
from ...formats.submissions import data_files, submissions
from ...formats.submissions.files.solution import SolutionFile
from ...formats.submissions.finals import finals_of
from ...formats.submissions.private_scores import scores_for_entrant
from ...formats.submissions.solutions import (
    example_rows,
    plan_upload,
    row_counts,
    save_change,
    solution_of,
    stated_shape,
)
from ...models import Entrant
from ...people.access import Access
from ...tables.source import CHOICES, ReadOptions, Source, encoding_name
from ..base import Endpoint, FileEndpoint, Who, operation
from ..fields import Choice, Moment, Text
from ..paging import Paged, PageSerializer, paged
from ..questions.forecasts import IDEMPOTENCY, REPLAYED_HEADER, idempotency_key
from .data_files import UNREAD


class Reading(serializers.Serializer):
    decimal = Choice(CHOICES["decimal"], required=False, help_text="The mark in 1,250, if that is unclear.")
    encoding = Text(50, required=False, help_text="Of a file that is not Unicode.")


class SubmissionQuery(Reading):
    description = Text(limits.DESCRIPTION_LENGTH, required=False, help_text="For your team and the hosts.")


class SolutionQuery(Reading):
    options = Text(
        limits.CLASS_LIST_LENGTH,
        required=False,
        help_text="The classes, or named grades from the lowest, separated by |.",
    )
    lower = Text(
        50, required=False, help_text="With `upper`: the range of numbers under `brier`, or of whole grades."
    )
    upper = Text(50, required=False)
    yes = Text(limits.OPTION_LENGTH, required=False, help_text="Of two named classes, the one that is Yes.")
    id = Text(limits.TITLE_LENGTH, required=False, help_text="The heading of the ids, if that is unclear.")
    target = Text(limits.TITLE_LENGTH, required=False, help_text="That of the targets, or several with |.")
    preview = serializers.BooleanField(required=False, help_text="Say what would change, and save nothing.")


class SolutionRowSerializer(serializers.Serializer):
    id = serializers.CharField()
    target = serializers.CharField(help_text="Empty if it is blank.")
    usage = serializers.CharField()


class SolutionSerializer(serializers.Serializer):
    id_column = serializers.CharField()
    target_columns = serializers.ListField(
        child=serializers.CharField(), help_text="One a target, or one a class."
    )
    examples = SolutionRowSerializer(many=True)
    kind = serializers.CharField(help_text="binary, choice or numeric.")
    options = serializers.ListField(child=serializers.CharField(), help_text="If binary, No and then Yes.")
    lower = serializers.FloatField(allow_null=True, help_text="Null under any metric but `brier`.")
    upper = serializers.FloatField(allow_null=True)
    public = serializers.IntegerField(help_text="Rows, as are the next three.")
    private = serializers.IntegerField(help_text="Those that have a target.")
    blank = serializers.IntegerField(help_text="Private rows with none.")
    ignored = serializers.IntegerField()


class SolutionChangeSerializer(SolutionSerializer):
    public_corrected = serializers.IntegerField(
        help_text="Targets of a locked solution, as are the next three."
    )
    private_corrected = serializers.IntegerField()
    filled_in = serializers.IntegerField()
    withdrawn = serializers.IntegerField(help_text="Private ones that this file marks as ignored.")
    unread = serializers.ListField(child=serializers.CharField(), help_text=UNREAD)


class SubmissionSerializer(serializers.Serializer):
    number = serializers.IntegerField(help_text="Among your own, from 1.")
    public_score = serializers.FloatField(
        allow_null=True, help_text="Under the metric; `brier` has six decimals. Null with no public rows."
    )
    made_at = Moment()
    file_name = serializers.CharField()
    description = serializers.CharField()
    late = serializers.BooleanField(help_text="It came after the deadline, and is on no board.")
    private_score = serializers.FloatField(
        allow_null=True,
        help_text="Of a final or a late one, once the result is published, unless the targets are secret.",
    )
    final = serializers.BooleanField(help_text="The private board will score it.")
    chosen = serializers.BooleanField(help_text="It is final by your choice, and not by its score.")


class SubmissionsSerializer(PageSerializer):
    left_today = serializers.IntegerField()
    results = SubmissionSerializer(many=True)


class SolutionUpload(FileEndpoint):
    @operation("read_solution", Who.HOST, returns=SolutionSerializer)
    def get(self, request: Request, access: Access) -> Any:
        """How the file was read."""
        return SolutionSerializer(_described(solution_of(access.tournament))).data

    @operation(
        "put_solution", Who.HOST, query=SolutionQuery(), takes_file=True, returns=SolutionChangeSerializer
    )
    def put(self, request: Request, access: Access, query: dict[str, Any], source: Source) -> Any:
        """An id, a target and `Usage`. Once anyone has submitted, or the deadline has passed, only targets
        can change, and a blank changes nothing. Correcting a public one scores every submission again.
        """
        options, lower, upper = (query.get(name, "") for name in ("options", "lower", "upper"))
        shape = stated_shape(options, lower, upper, access.tournament.test_set.metric)
        change = plan_upload(access.tournament, source, shape, read_options(query), query.get("yes", ""))
        with transaction.atomic():
            save_change(access.tournament, change, host=request.user)
            if query.get("preview"):
                transaction.set_rollback(True)
        return SolutionChangeSerializer(
            _described(change.new) | change.counts | {"unread": change.searched.unread}
        ).data


class Submissions(FileEndpoint):
    @operation("list_submissions", Who.ENTRANT, query=Paged(), returns=SubmissionsSerializer)
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """Your own or your team's, newest first."""
        tournament, entrant = access.tournament, cast(Entrant, access.entrant)
        listed = paged(request, submissions.own_submissions(entrant), lambda page: _shown(access, page))
        return listed | {"left_today": submissions.submissions_left(tournament, entrant, timezone.now())}

    @operation(
        "submit",
        Who.ENTRANT,
        query=SubmissionQuery(),
        takes_file=True,
        returns=SubmissionSerializer,
        status=201,
        parameters=IDEMPOTENCY,
    )
    def post(self, request: Request, access: Access, query: dict[str, Any], source: Source) -> Any:
        """A prediction for every id, in any order. A file that is refused costs none of the day's quota."""
        entrant = cast(Entrant, access.entrant)
        submission, replayed = submissions.submit(
            access.tournament,
            entrant,
            source,
            options=read_options(query),
            description=query.get("description", ""),
            by=request.user,
            arrived_at=arrival_of(request),
            idempotency_key=idempotency_key(request),
        )
        return Response(
            _shown(access, [submission])[0], 201, headers={REPLAYED_HEADER: "true"} if replayed else {}
        )


class Final(Endpoint):
    @operation("choose_final", Who.ENTRANT, returns=SubmissionSerializer)
    def put(self, request: Request, access: Access, number: int) -> Any:
        """Until the deadline. Your best public scores fill the places that you leave. With one final, this
        replaces it. With several, it is refused if you have chosen them all.
        """
        entrant = cast(Entrant, access.entrant)
        chosen = submissions.choose_final(
            access.tournament, entrant, number, by=request.user, arrived_at=arrival_of(request)
        )
        return _shown(access, [chosen])[0]

    @operation("unchoose_final", Who.ENTRANT, returns=SubmissionSerializer)
    def delete(self, request: Request, access: Access, number: int) -> Any:
        """Until the deadline. It stays final if its public score earns it a place."""
        entrant = cast(Entrant, access.entrant)
        unchosen = submissions.unchoose_final(
            access.tournament, entrant, number, by=request.user, arrived_at=arrival_of(request)
        )
        return _shown(access, [unchosen])[0]


class Sample(Endpoint):
    @operation("download_sample_submission", Who.ACCOUNT, bots=True, returns={(200, "text/csv"): str})
    def get(self, request: Request, access: Access) -> HttpResponseBase:
        """Every id, in sorted order, with the neutral forecast."""
        return data_files.sample_download(access)


def read_options(query: dict[str, Any]) -> ReadOptions:
    try:
        encoding = encoding_name(query["encoding"]) if "encoding" in query else None
    except ValueError as error:
        raise Invalid("bad_encoding", str(error), item="encoding") from None
    columns = tuple((name, query[name]) for name in ("id", "target") if name in query)
    return ReadOptions(decimal=query.get("decimal"), encoding=encoding, columns=columns)


def _described(solution: SolutionFile) -> dict[str, Any]:
    examples = [dict(zip(("id", "target", "usage"), row, strict=True)) for row in example_rows(solution)]
    columns = {"id_column": solution.headings[0], "target_columns": solution.headings[1:]}
    unbounded = {"lower": None, "upper": None}
    return unbounded | vars(solution.scored) | row_counts(solution) | columns | {"examples": examples}


def _shown(access: Access, listed: Any) -> list[Any]:
    finals, private = finals_of(cast(Entrant, access.entrant)), scores_for_entrant(access, listed)
    chosen = [each for each in finals if each.chosen_at]
    return [
        SubmissionSerializer(
            vars(each)
            | {"public_score": each.public_score, "final": each in finals, "chosen": each in chosen}
            | {"private_score": private.get(each.pk)}
        ).data
        for each in listed
    ]
