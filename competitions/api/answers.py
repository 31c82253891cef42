"""Converting forecasts between JSON and `Answer`s. Serializers would be most of the cost of a batch."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from scoring.kinds import KINDS, Shape
from scoring.kinds.distribution import MOST_POINTS
from scoring.kinds.text import BadValue, read_date, read_decimal

from ..core import limits
from ..core.errors import Fault, Invalid
from ..formats.questions.forecasts.taking import Answer
from ..models import Question
from .fields import read_number, read_text

LONGEST = {"note": limits.NOTE_LENGTH, "reasoning": limits.TEXT_LENGTH}
FIELDS = ("question", *(kind.field for kind in KINDS.values()), *LONGEST)


def keys_of(forecasts: Mapping[str, Any]) -> list[str]:
    """The question key of each forecast. `forecasts` is keyed by each one's path in the request's body."""
    return [_key(path, forecast) for path, forecast in forecasts.items()]


def read_answers(forecasts: Mapping[str, Any], questions: Mapping[str, Question]) -> list[Answer]:
    """Read each forecast against its question. The refusal has a fault for every one that is wrong."""
    answers, faults = [], []
    for key, forecast in zip(keys_of(forecasts), forecasts.values(), strict=True):
        try:
            answers.append(_answer(key, questions.get(key), forecast))
        except Invalid as refusal:
            faults += refusal.faults
        except BadValue as error:
            faults.append(Fault(key, "bad_value", str(error)))
    if faults:
        raise Invalid(faults[0].code, f"{faults[0].item}: {faults[0].message}", faults=faults)
    return answers


def forecast_json(answer: Answer, made_at: str | None) -> dict[str, Any]:
    forecast = answer.shape.as_json(answer.units, float)
    return {
        "question": answer.key,
        **forecast,
        "note": answer.note,
        "reasoning": answer.reasoning,
        "made_at": made_at,
    }


def rows_json(shape: Shape, rows: Sequence[int]) -> list[float]:
    """A reference or a crowd: one number, one an option, or a distribution's curve at each mark."""
    return [float(number) for number in shape.row_numbers(rows)]


def _key(path: str, forecast: Any) -> str:
    if not isinstance(forecast, Mapping):
        raise Invalid("invalid", "A forecast is a JSON object.", item=path or "body")
    try:
        return read_text(forecast.get("question"), limits.KEY_LENGTH)
    except BadValue as error:
        message = f"A forecast names its question by key. {error}"
        raise Invalid("invalid", message, item=f"{path}.question".lstrip(".")) from None


def _answer(key: str, question: Question | None, forecast: Mapping[str, Any]) -> Answer:
    for name in forecast:
        if name not in FIELDS:
            message = f"A forecast has no field “{name[:80]}”. Use {', '.join(FIELDS)}."
            raise Invalid("unknown_field", message, item=key or "question")
    if question is None:
        raise Invalid("unknown_question", f"This tournament has no question “{key}”.", item=key or "question")
    field = question.shape.field
    if forecast.keys() - {"question", *LONGEST} != {field}:
        raise BadValue(f"This is a {question.kind} question: give “{field}”, and no other forecast.")
    numbers = READERS.get(question.kind, _one_number)(question.shape, forecast[field])
    note, reasoning = (_text(key, name, forecast.get(name, "")) for name in LONGEST)
    return Answer.to(question, numbers, note, reasoning.strip())


def _one_number(shape: Shape, given: Any) -> Sequence[Decimal]:
    return [read_number(given)]


def _by_level(shape: Shape, given: Any) -> Sequence[Decimal]:
    if not isinstance(given, Mapping):
        raise BadValue('Give an object with a value for each quantile, such as {"0.1": 2, "0.9": 7}.')
    points = [
        (level, value) for level, each in given.items() for value in (each if type(each) is list else [each])
    ]
    if len(points) > MOST_POINTS:
        raise BadValue(f"A distribution takes 2 to {MOST_POINTS} points, not {len(points):,}.")
    dated = shape.axis == "dates"
    return [
        number
        for level, value in points
        for number in (
            read_decimal(read_text(level, limits.KEY_LENGTH)),
            read_date(read_text(value, limits.KEY_LENGTH)) if dated else read_number(value),
        )
    ]


def _by_option(shape: Shape, given: Any) -> Sequence[Decimal]:
    if not isinstance(given, Mapping):
        raise BadValue("Give an object with a probability for each option.")
    numbers = {}
    for label, number in given.items():
        index = shape.option_index(label)
        if index in numbers:
            raise BadValue(f"“{shape.options[index]}” is given twice.")
        numbers[index] = read_number(number)
    if missing := [option for index, option in enumerate(shape.options) if index not in numbers]:
        raise BadValue(f"Give a probability for every option. Missing: {', '.join(missing)}.")
    return [numbers[index] for index in range(shape.width)]


READERS = {"choice": _by_option, "distribution": _by_level}


def _text(key: str, name: str, given: Any) -> str:
    try:
        return read_text(given, LONGEST[name])
    except BadValue as error:
        raise Invalid(f"bad_{name}", f"The {name} cannot be stored. {error}", item=key) from None
