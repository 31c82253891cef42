"""A test set's data files: adding one whole or in pieces, and downloading it."""

from dataclasses import replace
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from ...core import limits
from ...core.errors import Invalid
from ...formats.submissions import data_files, data_uploads
from ...models import DataFile
from ...people.access import Access
from ...tables.source import Source
from ..base import FILE, Endpoint, FileEndpoint, Who, operation
from ..fields import Body, Moment, Text, Whole
from ..paging import Paged, each, page_of, paged

UNREAD = "Data that the site cannot read, and so could not search for private targets."


class FileName(serializers.Serializer):
    name = Text(limits.KEY_LENGTH, required=False, help_text="For a file that is sent as the body.")


class NewUpload(Body):
    name = Text(limits.KEY_LENGTH)
    size = Whole(min_value=1, max_value=2**53, help_text="Bytes.")
    version = Text(
        limits.KEY_LENGTH,
        required=False,
        help_text="Anything that changes when the file does, such as its time. Without it, you start afresh.",
    )


class Offset(serializers.Serializer):
    offset = serializers.IntegerField(min_value=0, help_text="Where the piece starts: the last `received`.")


class DataFileSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    size = serializers.IntegerField(help_text="Bytes.")
    added_at = Moment()
    state = serializers.CharField(
        help_text=f"{', '.join(DataFile.State.values)}. Entrants see only ready ones."
    )


class AddedFileSerializer(DataFileSerializer):
    received = serializers.IntegerField(help_text="Bytes.")
    problem = serializers.CharField(help_text="Why it was refused, or why its check is waiting.")
    unread = serializers.ListField(child=serializers.CharField(), help_text=UNREAD)


class Files(FileEndpoint):
    @operation("list_files", Who.ACCOUNT, bots=True, query=Paged(), returns=page_of(DataFileSerializer))
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """For those who can enter."""
        return paged(request, data_files.data_files(access), each(DataFileSerializer))

    @operation(
        "add_file", Who.HOST, query=FileName(), takes_file=True, returns=AddedFileSerializer, status=201
    )
    def post(self, request: Request, access: Access, query: dict[str, Any], source: Source) -> Any:
        """A small file. It replaces any of the same name. One that holds private targets is refused."""
        if "name" not in query and not request.content_type.startswith("multipart/"):
            raise Invalid("required", "Give the file a name, as in ?name=train.csv.", item="name")
        named = replace(source, name=query.get("name", source.name))
        return AddedFileSerializer(data_uploads.add_file(access.tournament, named, host=request.user)).data


class OneFile(Endpoint):
    @operation("download_file", Who.ACCOUNT, bots=True, returns={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, access: Access, file_id: int) -> HttpResponseBase:
        """For those who can enter. It takes a `Range`, and may redirect to where the file is stored."""
        return data_files.file_download(request, access, file_id)

    @operation("delete_file", Who.HOST, status=204)
    def delete(self, request: Request, access: Access, file_id: int) -> None:
        """Finished or not. Whoever has downloaded it still has it."""
        data_uploads.delete_file(access.tournament, file_id, host=request.user)


class Uploads(Endpoint):
    @operation("begin_upload", Who.HOST, body=NewUpload(), returns=AddedFileSerializer, status=201)
    def post(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """Start sending a large file in pieces, or find how far the same one has got."""
        about = body["name"], body["size"], body.get("version", "")
        return AddedFileSerializer(
            data_uploads.begin_upload(access.tournament, *about, host=request.user)
        ).data


class OneUpload(FileEndpoint):
    @operation("read_upload", Who.HOST, returns=AddedFileSerializer)
    def get(self, request: Request, access: Access, file_id: int) -> Any:
        """How much of a file has arrived, and whether it has passed the search for private targets."""
        return AddedFileSerializer(data_uploads.file_of(access.tournament, file_id)).data

    @extend_schema(request={"application/octet-stream": FILE})
    @operation("add_piece", Who.HOST, query=Offset(), returns=AddedFileSerializer)
    def put(self, request: Request, access: Access, file_id: int, query: dict[str, Any]) -> Any:
        """The body is the next 1 to 10 MB of the file, or its end. Sending a piece twice does no harm."""
        if request.content_type.startswith("multipart/") or not request.stream:
            raise Invalid("required", "Send the piece itself as the body.", item="file")
        part = range(query["offset"], query["offset"] + int(request.META["CONTENT_LENGTH"]))
        file = data_uploads.add_piece(access.tournament, file_id, part, request.stream, host=request.user)
        return AddedFileSerializer(file).data
