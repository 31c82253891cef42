"""How the features say no. Each door turns these into a page, a response or an exit code."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    """One offending part of a request: a field's name, or a question's key."""

    item: str
    code: str
    message: str


class Refusal(Exception):
    """Nothing was saved. `code` is stable, and `message` is written for the person who asked."""

    status = 400

    def __init__(self, code: str, message: str, *, item: str = "", faults: Sequence[Fault] = ()) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.faults = [Fault(item, code, message)] if item else list(faults)

    def about(self, item: str, line: int) -> "Refusal":
        """A copy of this refusal that names one item of many. `line` is its line in a file, or 0."""
        return type(self)(self.code, f"Line {line}: {self.message}" if line else self.message, item=item)

    @staticmethod
    def together(refusals: Sequence["Refusal"]) -> "Refusal":
        """The first refusal, with the faults of them all, so that one attempt shows everything to mend."""
        first = refusals[0]
        return type(first)(first.code, first.message, faults=[f for each in refusals for f in each.faults])


class Invalid(Refusal):
    """The input is wrong."""


class Forbidden(Refusal):
    """This person may not do that."""

    status = 403


class Hidden(Refusal):
    """A 404 that gives its reason, for an outsider who may know that a members-only tournament exists."""

    status = 404


class Conflict(Refusal):
    """The input is fine, but the tournament's state does not allow it."""

    status = 409


class Unconfirmed(Conflict):
    """The action is allowed but may be a slip, so it needs confirming. Each fault says what would happen."""


class Unavailable(Refusal):
    """Something that the site relies on has failed."""

    status = 503


class NoRoom(Unavailable):
    status = 507

    def __init__(self) -> None:
        super().__init__(
            "no_room",
            "The site's disk has no room for that. Nothing that it had is lost. Tell whoever runs the site.",
        )


class Busy(Refusal):
    """Others are using this costly part of the site. The same request will work in a moment."""

    status = 429
    seconds = 2

    def __init__(self) -> None:
        super().__init__(
            "busy", "The site is busy with other people's requests for this. Try again in a moment."
        )
