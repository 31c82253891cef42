"""Routes about the API itself."""

from typing import Any

from django.http import Http404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.request import Request

from scoring import registry

from ..core.http import full_url
from .base import Endpoint, Who, operation
from .fields import Scalar
from .schema import openapi_schema


class IndexSerializer(serializers.Serializer):
    tournaments = serializers.CharField()
    schema = serializers.CharField()
    reference = serializers.CharField()


class OptionSerializer(serializers.Serializer):
    name = serializers.CharField()
    help = serializers.CharField()
    default = Scalar(allow_null=True)
    choices = serializers.ListField(child=serializers.CharField())


class MechanismSerializer(serializers.Serializer):
    name = serializers.CharField()
    title = serializers.CharField()
    summary = serializers.CharField()
    can_be_official = serializers.BooleanField()
    options = OptionSerializer(many=True)


class Index(Endpoint):
    @operation("read_index", Who.ANYONE, returns=IndexSerializer)
    def get(self, request: Request) -> Any:
        """Where to start."""
        return {
            name: full_url(request, reverse(f"competitions:api_{name}")) for name in IndexSerializer().fields
        }


class Schema(Endpoint):
    @operation("read_schema", Who.ANYONE, returns=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Any:
        """This API in OpenAPI 3."""
        return openapi_schema()


class Mechanisms(Endpoint):
    @operation("list_mechanisms", Who.ANYONE, returns=MechanismSerializer(many=True))
    def get(self, request: Request) -> Any:
        """The ways to score a board, with the options that a tournament can set for each."""
        return MechanismSerializer(list(registry.mechanisms().values()), many=True).data


class Unknown(Endpoint):
    schema = None  # type: ignore[assignment]

    def http_method_not_allowed(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        hint = "" if request.path.endswith("/") else " Most end with a slash."
        raise Http404(f"No such route.{hint}")
