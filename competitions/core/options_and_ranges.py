"""The options and ranges that a site lets a question have."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, cast

from scoring.kinds import KINDS, Distribution, Shape
from scoring.kinds.shape import Axis
from scoring.kinds.text import BadValue, folded, is_date, read_date, read_decimal

from . import limits

AXES = ("linear", "log")
SHAPE_FIELDS = ("kind", "options", "lower", "upper", "axis", "unit")
ANNULLED = "annulled"  # what a file gives as the outcome of an annulled question


class BadShape(BadValue):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def shape_of(kind: str, options: Sequence[str], lower: str, upper: str, axis: str, unit: str) -> Shape:
    """The shape that a question's stored columns describe. Bounds that are dates make a date axis."""
    read, along = (read_date, "dates") if is_date(lower) else (Decimal, axis)
    return KINDS[kind](tuple(options), read(lower or "0"), read(upper or "1"), cast(Axis, along), unit)


def shape_columns(shape: Shape) -> dict[str, Any]:
    lower, upper = map(shape.value_text, (shape.lower, shape.upper)) if shape.has_range else ("", "")
    given = (
        shape.kind,
        list(shape.options),
        lower,
        upper,
        "log" if shape.axis == "log" else "linear",
        shape.unit,
    )
    return dict(zip(SHAPE_FIELDS, given, strict=True))


def read_shape(
    kind: str = "",
    options: Sequence[str] = (),
    lower: str = "",
    upper: str = "",
    axis: str = "",
    unit: str = "",
) -> Shape:
    """The shape that a host's input describes, or `BadShape`. With no kind, options or bounds imply one."""
    bounds, axis = {"lower": lower, "upper": upper}, axis or "linear"
    kind = kind or ("choice" if options else "numeric" if lower or upper else "binary")
    if kind not in KINDS:
        raise BadShape("kind", f"“{kind[:40]}” is not a kind of question. Use {', '.join(KINDS)}.")
    if axis not in AXES:
        raise BadShape("axis", f"“{axis[:40]}” is not an axis. Use linear or log.")
    takes = KINDS[kind]
    if options and not takes.has_options:
        raise BadShape("options", "Only a choice question has options.")
    for name, given in (bounds | {"unit": unit}).items():
        if given and not takes.has_range:
            raise BadShape(name, "Only a numeric or distribution question has bounds and a unit.")
    dated = is_date(lower) or is_date(upper)
    if (dated or axis == "log") and not takes.has_points:
        raise BadShape("kind", "Only a question of the kind distribution can have dates or a log axis.")
    if dated and axis == "log":
        raise BadShape("axis", "Dates go on a linear axis.")
    for name, text in bounds.items() if takes.has_range else ():
        try:
            (read_date if dated else read_decimal)(text)
        except BadValue as error:
            raise BadShape(name, str(error) if text else f"A {kind} question needs both bounds.") from None
    return shape_of(kind, options, lower, upper, axis, unit)


def read_range(lower: str, upper: str) -> tuple[str, str]:
    """One range for all numeric questions, or `BadValue`."""
    check_shape(
        read_shape("distribution", lower=lower, upper=upper)
        if is_date(lower)
        else read_shape("numeric", (), lower, upper)
    )
    return lower, upper


def check_shape(shape: Shape) -> None:
    """Refuse options or a range that a question cannot have."""
    if shape.has_options:
        _check_options(shape.options)
    if shape.has_range:
        _check_bound(shape.lower)
        _check_bound(shape.upper)
        if shape.lower >= shape.upper:
            raise BadValue("The lower bound must be less than the upper bound.")
    if isinstance(shape, Distribution):
        shape.check_range()
    if len(shape.unit) > limits.UNIT_LENGTH:
        raise BadValue(f"A unit can have at most {limits.UNIT_LENGTH} characters.")


def _check_options(options: Sequence[str]) -> None:
    if not 2 <= len(options) <= limits.OPTIONS:
        raise BadValue(f"A choice question has 2 to {limits.OPTIONS} options, not {len(options)}.")
    seen = set()
    for option in options:
        word = folded(option)
        if not word:
            raise BadValue("An option cannot be empty.")
        if len(option) > limits.OPTION_LENGTH:
            raise BadValue(f"An option can have at most {limits.OPTION_LENGTH} characters.")
        if "|" in option:
            raise BadValue(f"“{option}” contains “|”, which separates options in files.")
        if word == ANNULLED:
            raise BadValue(f"An option cannot be called “{option}”: in files, that annuls the question.")
        if word in seen:
            raise BadValue(f"The option “{option}” appears twice.")
        seen.add(word)


def _check_bound(bound: Decimal) -> None:
    most = limits.RANGE_DIGITS
    digits = "".join(map(str, bound.as_tuple().digits)).strip("0")
    if not bound.is_finite() or len(digits) > most or (bound and abs(bound.adjusted()) > most):
        raise BadValue(
            f"A bound can have at most {most} significant digits, and a power of ten from −{most} to {most}."
        )
