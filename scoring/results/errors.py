from collections.abc import Sequence


class Invalid(ValueError):
    """Inputs, a bundle, a receipt or a signature that cannot be accepted. The message says why."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise Invalid(message)


def some(numbers: Sequence[int]) -> str:
    """As many as suit a message."""
    return ", ".join(map(str, numbers[:20])) + (f" and {len(numbers) - 20:,} more" if numbers[20:] else "")
