"""An entrant's own forecasts, as a published bundle has them."""

from dataclasses import dataclass

from django.http import Http404

from competitions.core.costly_work import COMPUTING
from competitions.models import Entrant, Result
from competitions.publishing.archives import open_archive
from scoring import results
from scoring.grid import Kept

from .forecasts.standing import standing_forecasts

SMALL_BUNDLE = 500_000  # bytes


@dataclass(frozen=True)
class OwnLine:
    question: results.Question
    standing: list[Kept | None]  # at each moment, as the bundle has it
    expected: list[Kept | None]  # as the receipt has it

    @property
    def sealed(self) -> Kept | None:
        return self.standing[-1] if self.standing else None

    @property
    def matches(self) -> bool:
        return self.standing == self.expected


def own_lines(result: Result, entrant: Entrant) -> list[OwnLine]:
    """An entrant's forecasts as the bundle has them, each beside what their receipt promises."""
    with COMPUTING.admit_if(result.bundle.size > SMALL_BUNDLE):
        inputs = results.read_entrant(open_archive(result.bundle_id), entrant.number)
    if inputs.leaves_out(entrant.number):
        raise Http404("You were excluded, and the bundle had no room for your forecasts.")
    sealed, terms = inputs.standing_of(entrant.number), inputs.terms
    standing = standing_forecasts(entrant, {each.number: terms.moments(each) for each in terms.questions})
    expected = {number: each for number, each in standing.items() if any(each)}
    return [OwnLine(q, sealed.get(q.number, []), expected.get(q.number, [])) for q in inputs.terms.questions]
