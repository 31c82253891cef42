"""The OpenAPI description of these routes, and of no others in the project."""

import threading
from functools import cache
from typing import Any

from django.urls import include, path, reverse
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import normalize_result_object
from drf_spectacular.utils import OpenApiResponse
from rest_framework.fields import ChoiceField

from .errors import ErrorSerializer
from .fields import Body

ERRORS = {
    400: "The input is wrong.",
    401: "The token is missing, wrong or revoked.",
    403: "You may not do that.",
    404: "There is no such thing, or you may not see it.",
    409: "The input is fine, but the tournament's state does not allow it.",
    413: "The body is too large.",
    429: "Too many requests. Wait for the seconds in Retry-After.",
    503: "The database is away. Wait for the seconds in Retry-After.",
}
WRITE_ERRORS = {
    411: "The body has no Content-Length.",
    415: "The body is not application/json.",
}

_generating = threading.Lock()


def error_responses(*, writes: bool) -> dict[int, OpenApiResponse]:
    meanings = ERRORS | WRITE_ERRORS if writes else ERRORS
    return {status: OpenApiResponse(ErrorSerializer, meanings[status]) for status in sorted(meanings)}


def section_of(endpoint: type) -> str:
    """A resource's file names its section of the reference."""
    return endpoint.__module__.rpartition(".")[2].replace("_", "-")


class OperationSchema(AutoSchema):
    def get_tags(self) -> list[str]:
        return [section_of(type(self.view))]

    def _get_parameters(self) -> list[Any]:
        parameters = super()._get_parameters()
        for parameter in parameters:
            if parameter["in"] == "query" and not parameter.get("required"):
                parameter["allowEmptyValue"] = True  # it counts as left out
                parameter["schema"].pop("minLength", None)
        return parameters

    def _map_serializer_field(self, field: Any, direction: Any, bypass_extensions: bool = False) -> Any:
        schema = super()._map_serializer_field(field, direction, bypass_extensions)
        if isinstance(field, ChoiceField):  # without a list of labels that only repeats the values
            described = {"description": field.help_text} if field.help_text else {}
            return {"type": "string", "enum": list(field.choices), **described}
        return schema

    def _map_basic_serializer(self, serializer: Any, direction: Any) -> dict[str, Any]:
        schema = super()._map_basic_serializer(serializer, direction)
        schema.pop("description", None)  # docstrings are for those who read the source
        return schema | {"additionalProperties": False} if isinstance(serializer, Body) else schema


class Generator(SchemaGenerator):
    """Leaves out the project's own title, servers and hooks, which describe its API and not this one."""

    def __init__(self, **options: Any) -> None:
        root = reverse("competitions:api_root").removeprefix("/")
        super().__init__(patterns=[path(root, include(f"{__package__}.urls"))])

    def get_schema(self, request: Any = None, public: bool = True) -> dict[str, Any]:
        paths = self.parse(None, public=True)
        components = self.registry.build({"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}})
        info = {"title": "Brierpatch API", "version": "1"}
        schema = {"openapi": "3.0.3", "info": info, "paths": paths, "components": components}
        return normalize_result_object(schema)


def openapi_schema() -> dict[str, Any]:
    with _generating:  # two generators at once share the endpoints' serializers, and can fail
        return _schema_under(reverse("competitions:api_root"))


@cache
def _schema_under(root: str) -> dict[str, Any]:
    return Generator().get_schema()
