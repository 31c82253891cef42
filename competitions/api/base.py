"""What every route shares. A resource is an `Endpoint` whose methods each declare an `operation`."""

from collections.abc import Callable, Sequence
from enum import Enum
from functools import wraps
from typing import Any, cast

from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotAuthenticated
from rest_framework.parsers import MultiPartParser
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from ..core import limits
from ..core.errors import Forbidden, Invalid
from ..formats.routes import require_format
from ..formats.submissions.upload_sizes import LARGE_ROUTES, most_file_bytes
from ..people.access import Access, access_to, bot_of, why_not_entered
from ..tables.source import Source
from ..tournaments.uploads import read_uploaded
from .authentication import BearerToken, Session
from .errors import error_response
from .media import ExactJson, IgnoreAccept, WholeBody, check_length
from .schema import OperationSchema, error_responses
from .throttling import RateLimit

Handler = Callable[..., Any]
FILE = {"type": "string", "format": "binary"}
FILE_BODIES = {
    "text/csv": FILE,
    "multipart/form-data": {"type": "object", "properties": {"file": FILE}, "required": ["file"]},
}


class Who(Enum):
    ANYONE = "Anyone"
    ACCOUNT = "Any account"
    ENTRANT = "Entrants"
    FORECASTER = "Entrants and hosts"
    MEMBER = "Entrants and hosts, in any format"
    HOST = "Hosts"


OPEN_TO_BOTS = (Who.ANYONE, Who.ENTRANT, Who.FORECASTER, Who.MEMBER)


class Endpoint(APIView):
    """It names every policy itself, so that a host project's REST_FRAMEWORK settings change nothing."""

    authentication_classes = (BearerToken, Session)
    permission_classes = ()  # each operation states its own
    throttle_classes = (RateLimit,)
    parser_classes: Any = (ExactJson,)
    renderer_classes = (JSONRenderer,)
    content_negotiation_class = IgnoreAccept
    versioning_class = None
    http_method_names = ["get", "head", "post", "put", "patch", "delete"]
    schema = OperationSchema()

    @classmethod
    def as_view(cls, **options: Any) -> Any:
        return transaction.non_atomic_requests(super().as_view(**options))  # as for pages

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        check_length(request, self.most_bytes())
        super().initial(request, *args, **kwargs)

    def most_bytes(self) -> int:
        """Of a body, whoever sends it."""
        return limits.REQUEST_BYTES

    def perform_authentication(self, request: Request) -> None:
        if request.successful_authenticator is None:
            request.user = AnonymousUser()  # a project's UNAUTHENTICATED_USER may be None

    def find_tournament(self, slug: str) -> Access:
        return access_to(slug, self.request.user)

    def get_exception_handler(self) -> Handler:
        return error_response

    @property
    def default_response_headers(self) -> dict[str, str]:
        return super().default_response_headers | {"Cache-Control": "private"}


class FileEndpoint(Endpoint):
    """For operations that take a file: as the body, or as the field `file` of a multipart form.

    That form's other fields count as the query's.
    """

    parser_classes = (MultiPartParser, WholeBody)

    def most_bytes(self) -> int:
        is_large = _route_of(self.request) in LARGE_ROUTES
        return (limits.TEST_SET_FILE_BYTES if is_large else limits.UPLOAD_BYTES) + limits.MEGABYTE


def operation(
    name: str,
    who: Who,
    *,
    query: Serializer | None = None,
    body: Serializer | None = None,
    takes_file: bool = False,
    returns: Any = None,
    status: int = 200,
    parameters: Sequence[Any] = (),
    bots: bool | None = None,
) -> Callable[[Handler], Handler]:
    """Guard a method, read its input and describe it in the schema, all from one declaration.

    The method gets an `Access` in place of a `slug` in its path, and the validated `query` and `body`.
    It returns the data that `returns` describes, or a whole response. Its docstring goes into the reference.
    A named bot's token works where anyone's or an entrant's does, unless `bots` says otherwise.
    """

    def decorate(method: Handler) -> Handler:
        @wraps(method)
        def guarded(self: Endpoint, request: Request, **arguments: Any) -> HttpResponseBase:
            if "slug" in arguments:
                arguments["access"] = self.find_tournament(arguments.pop("slug"))
                require_format(arguments["access"].tournament, arguments.pop("route_format", None))
            _admit(request, arguments.get("access"), who)
            if bot_of(request.user) and not (who in OPEN_TO_BOTS if bots is None else bots):
                raise Forbidden("bot_token", "A bot's token cannot do that. Use one of your account's own.")
            # Validating keeps nothing on a serializer, so one instance serves every request.
            if query is not None:
                beside_the_file = cast(dict[str, Any], request.data).items() if takes_file else ()
                pairs = (*beside_the_file, *request.query_params.items())
                given = {key: value for key, value in pairs if value}
                arguments["query"] = query.run_validation(given)
            if body is not None:
                arguments["body"] = body.run_validation(request.data if request.data is not None else [])
            if takes_file:
                arguments["source"] = _file_of(request, arguments.get("access"))
            result = method(self, request, **arguments)
            return result if isinstance(result, HttpResponseBase) else Response(result, status)

        # Otherwise `extend_schema` builds on the project's default class, which may be DRF's own.
        guarded.kwargs = {"schema": OperationSchema}  # type: ignore[attr-defined]
        responses = returns if isinstance(returns, dict) else {status: returns}
        return extend_schema(
            operation_id=name,
            summary=name.replace("_", " ").capitalize(),
            parameters=[*([] if query is None else [query]), *parameters],
            request=FILE_BODIES if takes_file else body,
            responses=responses | error_responses(writes=method.__name__ != "get"),
            auth=[{"token": []}, *([{}] if who is Who.ANYONE else [])],  # type: ignore[list-item]
            extensions={"x-who": who.value},
        )(guarded)

    return decorate


def _route_of(request: Request) -> str:
    return (request.resolver_match and request.resolver_match.url_name) or ""


def _file_of(request: Request, access: Access | None) -> Source:
    most = most_file_bytes(_route_of(request), access) if access else limits.UPLOAD_BYTES
    check_length(request, most + limits.MEGABYTE)
    files = request.FILES.getlist("file")
    if len(files) != 1:
        raise Invalid("required", "Send one file: as the body, or as the form field “file”.", item="file")
    return read_uploaded(files[0], most)


def _admit(request: Request, access: Access | None, who: Who) -> None:
    if who is not Who.ANYONE and not request.user.is_authenticated:
        raise NotAuthenticated("Send a token, as “Authorization: Bearer TOKEN”.")
    role = {Who.ENTRANT: "is_member", Who.FORECASTER: "is_forecaster", Who.MEMBER: "takes_part"}.get(who)
    if role:
        assert access
        if not getattr(access, role):
            raise Forbidden("not_an_entrant", why_not_entered(access))
    if who is Who.HOST and not (access and access.is_host):
        raise Forbidden("hosts_only", "Only a host of this tournament can do that.")
