"""Fields that take one JSON type each. DRF's own would read `true` as 1, and 7 as "7"."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import ISO_8601, serializers
from rest_framework.exceptions import ErrorDetail, ValidationError

from scoring.kinds.text import BadValue, is_date, plain, read_decimal

from ..core import limits

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
RFC_3339 = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)", re.ASCII)
YEARS = range(1900, 2201)


def read_text(value: Any, longest: int) -> str:
    if type(value) is not str:
        raise BadValue("Give a string.")
    if len(value) > longest:
        raise BadValue(f"Use at most {longest:,} characters.")
    if UNSTORABLE.search(value):
        raise BadValue("Text cannot hold a NUL character or a lone surrogate.")
    return value


def read_number(value: Any) -> Decimal:
    if type(value) not in (int, Decimal):
        raise BadValue("Give a JSON number, such as 0.7.")
    return read_decimal(str(value))


class Body(serializers.Serializer):
    """A JSON object in a request. A field that it does not know is an error."""

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, Mapping):
            raise ValidationError(
                {"body": "Give a JSON object."} if self.parent is None else "Give an object."
            )
        if unknown := [name for name in data if name not in self.fields]:
            problem = ErrorDetail(f"No such field. Use {', '.join(self.fields)}.", "unknown_field")
            raise ValidationError({name: [problem] for name in unknown[: limits.OPTIONS]})
        return super().to_internal_value(data)


class Text(serializers.CharField):
    """Trimmed, and never blank unless it is optional."""

    def __init__(self, longest: int, *, required: bool = True, **options: Any) -> None:
        options.setdefault("allow_blank", not required)
        super().__init__(max_length=longest, required=required, **options)
        self.longest = longest

    def to_internal_value(self, data: Any) -> str:
        try:
            return super().to_internal_value(read_text(data, self.longest))
        except BadValue as error:
            raise ValidationError(str(error)) from None


class Flag(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if type(data) is not bool:
            raise ValidationError("Give true or false.")
        return data


class Whole(serializers.IntegerField):
    def to_internal_value(self, data: Any) -> int:
        if type(data) is not int:
            raise ValidationError("Give a whole number.")
        return data


class Choice(serializers.ChoiceField):
    def to_internal_value(self, data: Any) -> str:
        if type(data) is not str or data not in self.choices:
            raise ValidationError(f"Choose from {', '.join(self.choices)}.", "invalid_choice")
        return data


@extend_schema_field({"type": "number"})
class Number(serializers.Field):
    def to_internal_value(self, data: Any) -> Decimal:
        try:
            return read_number(data)
        except BadValue as error:
            raise ValidationError(str(error)) from None

    def to_representation(self, value: Decimal | int | str) -> float | None:
        return None if value == "" else value if type(value) is int else float(value)


@extend_schema_field({"oneOf": [{"type": "number"}, {"type": "string"}]})
class Bound(Number):
    """A number or a date, as the text that is stored."""

    def to_internal_value(self, data: Any) -> Any:
        return (
            data
            if type(data) is str and is_date(data) and data.isprintable()
            else plain(super().to_internal_value(data))
        )

    def to_representation(self, value: Any) -> Any:
        return value if is_date(value) else super().to_representation(value)


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "number"}, {"type": "boolean"}]})
class Scalar(serializers.Field):
    """A string, a number or a boolean, as the text that a form or a file would give."""

    def to_internal_value(self, data: Any) -> str:
        try:
            if type(data) is bool:
                return str(data).lower()
            if type(data) in (int, Decimal):
                return plain(read_number(data))
            return read_text(data, limits.NOTE_LENGTH)
        except BadValue as error:
            raise ValidationError(str(error)) from None

    def to_representation(self, value: Any) -> Any:
        return value


class Moment(serializers.DateTimeField):
    """Read with its offset, which is never guessed, and written in UTC."""

    def __init__(self, **options: Any) -> None:
        super().__init__(format=ISO_8601, default_timezone=UTC, **options)

    def to_internal_value(self, value: Any) -> datetime:
        if type(value) is not str or not RFC_3339.fullmatch(value.upper()):
            raise ValidationError("Give a time with its offset, such as 2030-01-31T18:00:00Z.")
        try:
            moment = datetime.fromisoformat(value.upper())
        except ValueError as error:
            raise ValidationError(f"There is no such time: {error}.") from None
        if moment.year not in YEARS:
            raise ValidationError(f"Give a year from {YEARS[0]} to {YEARS[-1]}.")
        return moment.astimezone(UTC)


class Several(serializers.ListField):
    """Counted before its items are read, so that a huge one is refused quickly."""

    def __init__(self, child: serializers.Field, most: int, **options: Any) -> None:
        super().__init__(child=child, max_length=most, **options)
        self.most = most

    def to_internal_value(self, data: Any) -> list[Any]:
        if type(data) is list and len(data) > self.most:
            raise ValidationError(f"Give at most {self.most:,} items.", "too_many")
        return super().to_internal_value(data)
