"""Options, parsers for their values, and the options that several mechanisms share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal, InvalidOperation
from typing import Any

Options = Mapping[str, Any]

MOST_CHECKPOINTS = 100
SHARE_SCALE = 10**12  # a share keeps twelve decimals, which a float carries through JSON unchanged


@dataclass(frozen=True)
class Option:
    name: str
    label: str
    help: str
    default: Any
    # Text or a JSON value in, a JSON value out. Its ValueError finishes "NAME must be ...".
    parse: Callable[[Any], Any]
    choices: tuple[str, ...] = ()


def choice_option(name: str, label: str, help: str, choices: tuple[str, ...]) -> Option:
    """An option that takes one of a few words, the first by default."""

    def parse(raw: Any) -> str:
        word = str(raw).strip().lower()
        if word not in choices:
            raise ValueError(f"{', '.join(choices[:-1])} or {choices[-1]}")
        return word

    return Option(name, label, help, choices[0], parse, choices)


def parse_number(raw: Any, wanted: str, allows: Callable[[Decimal], bool]) -> Decimal:
    """A number as it was written, so that 0.07 is seven hundredths and not the nearest float."""
    try:
        number = Decimal(str(raw))
    except InvalidOperation:
        raise ValueError(wanted) from None
    if not number.is_finite() or not allows(number):
        raise ValueError(wanted)
    return number


def parse_share(raw: Any, wanted: str = "a share from 0 to 1, such as 0.5 or 50%") -> float:
    text = str(raw).strip()
    whole = 100 if text.endswith("%") else 1
    share = parse_number(text.removesuffix("%"), wanted, lambda number: 0 <= number <= whole) / whole
    # Shares are only ever rounded up to whole counts, so cutting downwards drops float noise safely.
    return abs(float(share.quantize(Decimal(1) / SHARE_SCALE, ROUND_DOWN)))


def parse_whole(raw: Any, most: int) -> int:
    wanted = f"a whole number from 1 to {most:,}"
    return int(parse_number(raw, wanted, lambda number: 1 <= number <= most and number == int(number)))


def share_units(share: float) -> int:
    return round(share * SHARE_SCALE)


def answers_needed(min_coverage: float, questions: int) -> int:
    return max(-(-share_units(min_coverage) * questions // SHARE_SCALE), 1)


def parse_switch(raw: Any) -> bool:
    word = str(raw).strip().lower()
    if word in ("true", "yes", "on", "1"):
        return True
    if word in ("false", "no", "off", "0"):
        return False
    raise ValueError("true or false")


MISSED_RULE = choice_option(
    "missed",
    "Missed questions",
    "neutral scores a missed question as 50%, equal shares or the middle of the range. "
    "field gives it the average loss of the answers that it did get.",
    ("neutral", "field"),
)
RULE = choice_option(
    "rule",
    "Scoring rule",
    "How Standard or a lottery measures a loss. brier is the squared error. log goes by the logarithm of the "
    "chance given to what happened, so it is harder on a sure miss, and takes only yes/no and choice "
    "questions. It counts any chance as at least 0.1%, so a belief below 0.3% can do better as 0%.",
    ("brier", "log"),
)
MIN_COVERAGE = Option(
    "min_coverage",
    "Minimum coverage",
    "The share of a board's questions that an entrant must answer to be ranked.",
    0.0,
    parse_share,
)
CHECKPOINTS = Option(
    "checkpoints",
    "Checkpoints",
    "With 1, the last forecast counts. With more, being right early counts: the forecast that stands is "
    "scored that many times, evenly spaced from a question's opening to its close.",
    1,
    lambda raw: parse_whole(raw, MOST_CHECKPOINTS),
)


def rule_of(options: Options) -> str:
    """The scoring rule. A mechanism that has no such option, and so its scores, go by squared error."""
    return str(options.get(RULE.name, RULE.default))
