"""A solution's kind of target: what its host stated, or what the targets that entrants may know suggest.

Under any metric but `brier`, a `Numeric` has no range, and a `Binary`'s options may name No and Yes.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from competitions.core import limits
from competitions.core.options_and_ranges import check_shape
from competitions.tables.problems import Unclear, listed, quoted
from scoring.kinds import Binary, Choice, Numeric, Shape
from scoring.kinds.text import NO_WORDS, YES_WORDS, BadValue, folded
from scoring.metric import Metric
from scoring.metrics import BRIER

from .classes import Classes, as_number, class_key, whole_numbers

PADDED = re.compile(r"0\d")  # as in a code such as 007, which is a name


def how_to_state(metric: Metric) -> str:
    if metric.name == BRIER:
        return "Give the classes, or the lower and upper bounds of the numbers."
    return "Give the lowest and highest grade." if metric.gives == "grades" else "Give the classes."


def suggested_shape(metric: Metric, texts: Collection[str], origin: str, yes: str) -> Shape:
    """The shape that these distinct targets suggest. `origin` says in words which they are."""
    if metric.gives == "numbers":
        return Numeric()
    numbers = {as_number(text.removesuffix("%")) for text in texts} - {None}
    if metric.name != BRIER and len(texts) > len(numbers) + 1:  # more than a stray word
        numbers = set()
    if metric.gives != "grades" and (_are_yes_or_no(texts) or (numbers and numbers <= {0, 1})):
        return fitted_shape(metric, Binary(), yes)  # and any stray word is refused with its line
    if numbers and metric.name == BRIER:
        raise Unclear(f"The targets are not all 0 or 1. {how_to_state(metric)}", "classes")
    names, whole = sorted(texts), whole_numbers(list(texts))
    if metric.gives == "grades":
        if not whole:
            cause = (
                f"{metric.title} needs grades. If they are not whole numbers, give them as classes, in order."
            )
            raise Unclear(cause, "classes")
        return fitted_shape(metric, Choice(_scale(metric, min(whole), max(whole))), yes)
    if whole and not any(map(PADDED.match, texts)):
        names = list(map(str, sorted(set(whole))))
    elif not whole and numbers and len(numbers) == len(texts):
        cause = f"{metric.title} needs classes, but the targets are not whole numbers: {listed(names, 3)}."
        raise Unclear(f"{cause} Choose another metric, or give the classes.", "classes")
    if len(names) == 1 and yes and class_key(yes) != class_key(names[0]):
        names.append(yes)
    return taken_as_classes(metric, names, origin, yes)


def taken_as_classes(metric: Metric, names: Sequence[str], origin: str, yes: str) -> Shape:
    try:
        if metric.name != BRIER:  # A host may state both a and A, but unstated they look like a slip.
            _refuse_twins(list(map(folded, names)))
        return fitted_shape(metric, Choice(tuple(names)), yes)
    except BadValue as error:
        raise BadValue(f"{origin} were taken as classes. {error}") from None


def fitted_shape(metric: Metric, shape: Shape, yes: str) -> Shape:
    """What the metric makes of a stated shape, and of the name of the class that is Yes."""
    if metric.name == BRIER:
        check_shape(shape)
        return shape
    if metric.gives == "numbers":
        if not shape.has_range:
            raise BadValue(f"{metric.title} needs targets that are numbers, and so takes no classes.")
        return Numeric()
    if shape.kind == "binary" and not (yes and yes.casefold() not in YES_WORDS):
        return shape
    names = shape.options or ("0", "1")
    if shape.has_range:
        if not (ends := whole_numbers([str(shape.lower), str(shape.upper)])):
            raise BadValue(f"Under {metric.title}, the lowest and highest must be whole numbers.")
        names = _scale(metric, *ends)
    _check_classes(metric, names)
    if metric.gives == "grades":
        return Choice(
            tuple(sorted(names, key=lambda name: int(class_key(name))) if whole_numbers(names) else names)
        )
    if len(names) == 2 and (yes or metric.needs_yes or "choice" not in metric.kinds):
        return _yes_or_no(metric, names, yes)
    if yes or "choice" not in metric.kinds:
        needs = "Only one of two classes can be Yes" if yes else f"{metric.title} needs two classes"
        raise BadValue(f"{needs}, and there are {len(names):,}: {listed(names)}.")
    return Choice(tuple(names))


def _yes_or_no(metric: Metric, names: Sequence[str], yes: str) -> Binary:
    usual = [Classes(Binary()).find(name) for name in names]
    if set(usual) == {0, 1} and (not yes or Classes(Binary()).find(yes) == 1):
        return Binary()
    if not yes:
        raise Unclear(f"{metric.title} needs to know which class is Yes: {listed(names)}.", "yes")
    if (place := Classes(Choice(tuple(names))).find(yes)) is None:
        raise BadValue(f"{quoted(yes)} cannot be Yes, because the classes are {listed(names)}.")
    return Binary((names[1 - place], names[place]))


def _are_yes_or_no(texts: Collection[str]) -> bool:
    return all(text.casefold() in YES_WORDS | NO_WORDS or class_key(text) in ("0", "1") for text in texts)


def _scale(metric: Metric, lowest: int, highest: int) -> tuple[str, ...]:
    if not 0 < highest - lowest < metric.most_classes:
        cause = f"{metric.title} takes 2 to {metric.most_classes:,} whole numbers, not {lowest} to {highest}."
        raise Unclear(cause, "range")
    return tuple(map(str, range(lowest, highest + 1)))


def _check_classes(metric: Metric, names: Sequence[str]) -> None:
    if not 2 <= len(names) <= metric.most_classes:
        raise BadValue(f"{metric.title} takes 2 to {metric.most_classes:,} classes, not {len(names):,}.")
    if not all(0 < len(name) <= limits.OPTION_LENGTH for name in names):
        raise BadValue(f"A class's name has 1 to {limits.OPTION_LENGTH} characters.")
    _refuse_twins(names)


def _refuse_twins(names: Sequence[str]) -> None:
    if twins := [name for name, uses in Counter(names).items() if uses > 1]:
        raise BadValue(f"The class {quoted(twins[0])} appears twice.")
