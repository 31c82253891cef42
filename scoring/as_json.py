"""Dataclasses to JSON and back. Reading is strict, because a bundle comes from a stranger."""

import dataclasses
import json
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from numbers import Integral
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from . import limits
from .errors import Invalid, require

T = TypeVar("T")

NUMBER_DIGITS = 1_000


@cache
def _fields(shape: Any) -> dict[str, Any]:
    hints = get_type_hints(shape)
    return {field.name: hints[field.name] for field in dataclasses.fields(shape)}


def optional(default: Any) -> Any:
    """A field that is left out at its default, so that files from before it are read and written alike."""
    return dataclasses.field(default=default, metadata={"optional": True})


def to_json(record: object, indent: int | None = None) -> bytes:
    return json.dumps(record, default=plain, indent=indent, ensure_ascii=False).encode()


def plain(value: Any) -> Any:
    """What stands for a value that JSON lacks."""
    if isinstance(value, datetime):
        require(value.tzinfo, "A time needs its zone.")
        return value.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, Integral):  # numpy's
        return int(value)
    given = {field: getattr(value, field.name) for field in dataclasses.fields(value)}
    return {field.name: each for field, each in given.items() if not field.metadata or each != field.default}


def parse_json(data: bytes, name: str) -> Any:
    require(
        len(data) <= limits.JSON_BYTES and sum(map(data.count, b",[{")) <= limits.JSON_VALUES,
        f"{name} is too large.",
    )
    try:
        return json.loads(data.decode(), object_pairs_hook=_without_repeats)
    except RecursionError:
        raise Invalid(f"{name} is nested too deeply.") from None
    except ValueError as error:
        raise Invalid(f"{name} is not valid JSON: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Readers differ on which of two values they keep, and everyone must see the same file.
    fields = dict(pairs)
    require(len(fields) == len(pairs), "an object has the same key twice.")
    return fields


def load(shape: type[T], raw: Any, where: str) -> T:
    """Build a dataclass from parsed JSON that has exactly its fields and their types."""
    return _load(shape, raw, where)


def _load(shape: Any, raw: Any, where: str) -> Any:
    if shape is type(raw) and shape in (int, bool, float, NoneType):
        return raw
    origin, parts = get_origin(shape), get_args(shape)
    if origin is UnionType:
        return _load(next((part for part in parts if _suits(part, raw)), parts[0]), raw, where)
    if not _suits(shape, raw):
        raise Invalid(f"{where} is not {_describe(shape)}.")
    if origin is tuple:
        return tuple(_load(parts[0], item, f"{where}[{index}]") for index, item in enumerate(raw))
    if origin is dict:
        return {
            _text(str, key, where): _load(parts[1], item, f"{where}[{key[:40]!r}]")
            for key, item in raw.items()
        }
    if isinstance(shape, type) and dataclasses.is_dataclass(shape):
        return shape(
            **{
                key: _load(part, raw[key], f"{where}.{key}")
                for key, part in _fields(shape).items()
                if key in raw
            }
        )
    return _text(shape, raw, where)


def _suits(shape: Any, raw: Any) -> bool:
    origin = get_origin(shape)
    if origin is Literal:
        return raw in get_args(shape)
    if isinstance(shape, type) and dataclasses.is_dataclass(shape):
        return isinstance(raw, dict) and set(_required(shape)) <= raw.keys() <= _fields(shape).keys()
    return type(raw) is {tuple: list, datetime: str, Decimal: str}.get(origin or shape, origin or shape)


@cache
def _required(shape: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(shape) if not field.metadata]


def _describe(shape: Any) -> str:
    if get_origin(shape) is Literal:
        return "one of " + ", ".join(get_args(shape))
    if isinstance(shape, type) and dataclasses.is_dataclass(shape):
        return "an object with exactly " + ", ".join(_required(shape))
    names = {int: "a whole number", bool: "true or false", tuple: "a list", dict: "an object"}
    return names.get(get_origin(shape) or shape, "text")


def _text(shape: Any, raw: str, where: str) -> Any:
    try:
        raw.encode()  # JSON can spell half a surrogate pair, which nothing can hash or print
        if shape is Decimal:
            return read_number(raw)
        if shape is datetime:
            moment = datetime.fromisoformat(raw)
            require(plain(moment) == raw, "it is not like 2030-01-31T12:00:00.000000Z")
            return moment
    except (ValueError, OverflowError) as error:
        raise Invalid(f"{where} cannot be read: {str(error)[:100]}") from None
    return raw


def read_number(text: str) -> Decimal:
    """A plain decimal. An exponent could stand for a number too long to work with."""
    digits = text.removeprefix("-").replace(".", "", 1)
    require(
        digits.isascii() and digits.isdigit() and len(text) <= NUMBER_DIGITS,
        f"{text[:40]!r} is not a plain decimal number.",
    )
    return Decimal(text)
