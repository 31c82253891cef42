"""JSON or a file in, and JSON out, whatever the project's own REST settings say."""

import json
from decimal import Decimal
from typing import IO, Any

from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import HttpRequest, QueryDict
from django.utils.datastructures import MultiValueDict
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser, DataAndFiles

from ..core import limits
from ..core.errors import Invalid, Refusal


class TooLarge(Refusal):
    status = 413


class LengthRequired(Refusal):
    status = 411


def check_length(request: HttpRequest, most: int) -> None:
    """Refuse a body that is too large, or of unknown length, before any of it is read."""
    length = request.META.get("CONTENT_LENGTH") or ""
    if not length and "HTTP_TRANSFER_ENCODING" in request.META:  # Django would see an empty body
        raise LengthRequired("length_required", "Send a Content-Length, and not a chunked body.")
    if length.isdecimal() and Decimal(length) > most:
        raise TooLarge("too_large", f"A body can be at most {most // limits.MEGABYTE} MB.")


class ExactJson(BaseParser):
    """Numbers arrive as they were written. NaN gets through, so that its field can be named in the error."""

    media_type = "application/json"

    def parse(self, stream: IO[bytes], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            return json.load(stream, parse_float=Decimal, parse_constant=Decimal, object_pairs_hook=_object)
        except json.JSONDecodeError as error:
            problem = f"is not JSON: {error}"
        except RecursionError:
            problem = "is nested too deeply"
        except (UnicodeError, OSError):
            problem = "could not be read as UTF-8 text"
        except (ValueError, ArithmeticError):
            problem = "holds a number that is too large to read"
        raise Invalid("bad_json", f"The body {problem}.")


class WholeBody(BaseParser):
    """A body that is itself the file."""

    media_type = "*/*"

    def parse(self, stream: IO[bytes], media_type: str | None = None, parser_context: Any = None) -> Any:
        return DataAndFiles(
            QueryDict(), MultiValueDict({"file": [SimpleUploadedFile("file", stream.read())]})
        )


class IgnoreAccept(DefaultContentNegotiation):
    """Each route has one form, so a client that asks for CSV can still be told of an error."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> tuple[Any, str]:
        return renderers[0], renderers[0].media_type


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise Invalid("duplicate", f"“{name[:80]}” is given twice in one object.", item=name)
        fields[name] = value
    return fields
