"""Every failure under the API, in one shape."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.core.signals import got_request_exception
from django.db import InterfaceError, OperationalError
from django.http import Http404
from django.utils.log import log_response
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.settings import api_settings
from rest_framework.views import set_rollback

from ..core import limits
from ..core.errors import Busy, Fault, Refusal

MOST_FAULTS = 50
DATABASE_WAIT_SECONDS = 5


class FaultSerializer(serializers.Serializer):
    item = serializers.CharField(help_text="A field's name or path, or a question's key.")
    code = serializers.CharField()
    message = serializers.CharField()


class ErrorSerializer(serializers.Serializer):
    code = serializers.CharField(help_text="Stable: programs may depend on it.")
    message = serializers.CharField(help_text="For people. Its wording may change.")
    faults = FaultSerializer(many=True, help_text=f"What was wrong: the first {MOST_FAULTS} items.")


def error_response(error: Exception, context: Mapping[str, Any]) -> Response:
    set_rollback()
    match error:
        case Busy():
            response = _response(error.status, error.code, error.message)
            response["Retry-After"] = error.seconds
            return response
        case Refusal():
            return _response(error.status, error.code, error.message, error.faults)
        case Http404():
            return _response(404, "not_found", str(error) or "Not found.")
        case exceptions.ValidationError():
            faults = list(islice(_faults(error.detail), MOST_FAULTS))
            return _response(400, "invalid", f"{faults[0].item}: {faults[0].message}", faults)
        case exceptions.APIException():
            return _framework_response(error)
        case SuspiciousOperation():
            return _response(400, "bad_request", "This request could not be read.")
    return _crash_response(error, context["request"]._request)


def _framework_response(error: exceptions.APIException) -> Response:
    response = _response(error.status_code, str(error.get_codes()), str(error.detail))
    if challenge := getattr(error, "auth_header", None):
        response["WWW-Authenticate"] = challenge
    if wait := getattr(error, "wait", None):
        response["Retry-After"] = math.ceil(wait)
    return response


def _crash_response(error: Exception, request: Any) -> Response:
    """The response to an unexpected exception, which is logged and signalled as Django itself would."""
    if isinstance(error, OperationalError | InterfaceError):
        response = _response(503, "unavailable", "The database did not answer. Try again shortly.")
        response["Retry-After"] = DATABASE_WAIT_SECONDS
    else:
        response = _response(500, "server_error", "Something went wrong on the server.")
    got_request_exception.send(sender=None, request=request)
    log_response(
        "%s: %s", response.reason_phrase, request.path, response=response, request=request, exception=error
    )
    return response


def _faults(detail: Any, path: str = "") -> Iterator[Fault]:
    """DRF's nested errors, each under a path such as `questions[2].title`."""
    if isinstance(detail, exceptions.ErrorDetail):
        yield Fault(path or "body", detail.code or "invalid", str(detail))
        return
    for name, inner in detail.items() if isinstance(detail, Mapping) else enumerate(detail):
        if name == api_settings.NON_FIELD_ERRORS_KEY:
            yield from _faults(inner, path)
        elif isinstance(name, str):
            yield from _faults(inner, f"{path}.{name}" if path else name)
        else:
            yield from _faults(inner, path if isinstance(inner, str) else f"{path}[{name}]")


def _response(status: int, code: str, message: str, faults: Sequence[Fault] = ()) -> Response:
    listed = [
        {"item": _echo(fault.item, limits.KEY_LENGTH), "code": fault.code, "message": _echo(fault.message)}
        for fault in faults[:MOST_FAULTS]
    ]
    return Response({"code": code, "message": _echo(message), "faults": listed}, status)


def _echo(text: str, length: int = limits.NOTE_LENGTH) -> str:
    """Make text safe for an error. Errors quote the request, which may be huge or hold a lone surrogate."""
    return text[:length].encode(errors="replace").decode()
