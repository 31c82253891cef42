class Invalid(ValueError):
    """Inputs, a bundle, a receipt or a signature that cannot be accepted. The message says why."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise Invalid(message)
