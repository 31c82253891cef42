"""The ways in which scoring says no."""

from collections.abc import Sequence

CRASHED = "This mechanism has a fault, which is in the site's log."  # a refusal, given on a plugin's behalf


class BadOption(ValueError):
    """An unknown mechanism or option, or a value that it cannot take."""

    def __init__(self, option: str, message: str) -> None:
        super().__init__(option, message)
        self.option = option

    def __str__(self) -> str:
        return str(self.args[1])


class Refused(ValueError):
    """A mechanism cannot score this sheet. The message is fit to show to a host or an entrant."""


class Invalid(ValueError):
    """Inputs, a bundle, a receipt or a signature that cannot be accepted. The message says why."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise Invalid(message)


def some(numbers: Sequence[int]) -> str:
    """As many as suit a message."""
    return ", ".join(map(str, numbers[:20])) + (f" and {len(numbers) - 20:,} more" if numbers[20:] else "")
