"""The schema as a page. It is drawn on the server, so it needs no script and loads nothing remote."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from ..core.conf import setting
from .examples import examples
from .schema import ERRORS, WRITE_ERRORS, openapi_schema, section_of
from .urls import ROUTES

Schema = dict[str, Any]


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    required: bool
    description: str


@require_safe
@cache_control(private=True)
@transaction.non_atomic_requests
def reference(request: HttpRequest) -> HttpResponse:
    sections: dict[str, list[Any]] = {section_of(endpoint): [] for _, endpoint, *_ in ROUTES}
    for path, methods in openapi_schema()["paths"].items():
        for method, operation in methods.items():
            sections[operation["tags"][0]].append(_described(method, path, operation))
    context = {
        "sections": list(sections.items()),
        "error_fields": list(_fields({"$ref": "Error"})),
        "statuses": sorted((ERRORS | WRITE_ERRORS).items()),
        "rate": setting("API_RATE"),
        **examples(request),
    }
    return render(request, "competitions/api_reference.html", context)


def _described(method: str, path: str, operation: Schema) -> dict[str, Any]:
    status, response = min(operation["responses"].items())
    parameters = [
        Field(each["name"], _type(each["schema"]), each.get("required", False), each.get("description", ""))
        for each in operation.get("parameters", [])
        if each["in"] != "path"
    ]
    return operation | {
        "method": method.upper(),
        "path": path,
        "who": operation["x-who"],
        "status": status,
        "media": ", ".join(response.get("content", ())),
        "parameters": parameters,
        "body": list(_content_fields(operation.get("requestBody", {}))),
        "returns": list(_content_fields(response)),
    }


def _content_fields(holder: Schema) -> Iterator[Field]:
    for content in holder.get("content", {}).values():
        yield from _fields(content["schema"])


def _fields(schema: Schema, prefix: str = "") -> Iterator[Field]:
    """A schema's fields for the reference. Nested ones follow their parent, as `results[].rank`."""
    schema = _resolved(schema)
    if "items" in schema:
        yield from _fields(schema["items"], f"{prefix}[]")
    for name, inner in schema.get("properties", {}).items():
        path = f"{prefix}.{name}" if prefix else name
        yield Field(path, _type(inner), name in schema.get("required", ()), inner.get("description", ""))
        yield from _fields(inner, path)


def _resolved(schema: Schema) -> Schema:
    if "allOf" in schema:
        return _resolved(schema["allOf"][0])
    if "$ref" in schema:
        return openapi_schema()["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    return schema


def _type(schema: Schema) -> str:
    inner = _resolved(schema)
    if "enum" in inner:
        text = " | ".join(inner["enum"])
    elif "oneOf" in inner:
        text = " | ".join(map(_type, inner["oneOf"]))
    elif "items" in inner:
        text = f"list of {_type(inner['items'])}s"
    else:
        text = "time" if inner.get("format") == "date-time" else inner.get("type", "any")
    return f"{text} | null" if schema.get("nullable") else text
