from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request

from ..core import limits
from ..core.http import PAGE_SIZE


class Pagination(PageNumberPagination):
    page_size = PAGE_SIZE
    page_size_query_param = "page_size"
    max_page_size = limits.API_PAGE
    invalid_page_message = "There is no such page."


class Paged(serializers.Serializer):
    """The query of a list. Add its filters in a subclass."""

    page = serializers.IntegerField(min_value=1, required=False)
    page_size = serializers.IntegerField(
        min_value=1, max_value=limits.API_PAGE, required=False, help_text=f"{PAGE_SIZE} by default."
    )


class PageSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    next = serializers.CharField(allow_null=True, help_text="The next page's address.")
    previous = serializers.CharField(allow_null=True)


@cache
def page_of(item: type[serializers.Serializer]) -> serializers.Serializer:
    """What `paged` returns, for the schema."""
    name = item.__name__.removesuffix("Serializer")
    return inline_serializer(f"{name}Page", {**PageSerializer().get_fields(), "results": item(many=True)})


def paged(request: Request, items: Any, shown: Callable[[list[Any]], Sequence[Any]]) -> dict[str, Any]:
    """The page of `items` that was asked for. `shown` turns that page into its results."""
    pages = Pagination()
    results = shown(pages.paginate_queryset(items, request) or [])
    return pages.get_paginated_response(results).data


def each(item: type[serializers.Serializer]) -> Callable[[list[Any]], Any]:
    return lambda page: item(page, many=True).data
