"""What the form and the upload check before an answer replaces a saved forecast."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from competitions.models import Amendment, Clarification, Forecast, Question
from scoring.grid import Kept
from scoring.kinds import Shape


def doubts_about(shape: Shape, units: Kept, saved: Forecast | None) -> list[str]:
    """Why a forecast may be a slip, so that its author is asked first."""
    if not shape.has_points:
        return []
    doubts, levels, values = [], units[::2], units[1::2]
    if values[0] > shape.upper or values[-1] < shape.lower:
        doubts.append(f"All of these values are outside the range, which is {shape.summary}.")
    if saved and Counter(saved.units[::2]) - Counter(levels):
        doubts.append(f"These {len(levels)} values replace all {len(saved.units) // 2} of your saved points.")
    return doubts


def is_clarified_since(question: Question, saved: Forecast | None) -> bool:
    """Whether the question was clarified after this forecast.

    Saving it again then shows that its author has read the clarification.
    """
    return saved is not None and any(
        saved.made_at is None or saved.made_at <= each.at for each in question.clarifications.all()
    )


def wording_of(question: Question) -> str:
    """A fingerprint of all that an entrant should read again, if it changes, before their answer is saved."""
    return fingerprint(
        question.title, question.description, question.shape, len(question.clarifications.all())
    )


def detail_changes(questions: Sequence[Question]) -> Counter[int]:
    """By question id: how often its description has been amended or clarified."""
    amended = Amendment.objects.filter(question__in=questions, changes__has_key="description")
    clarified = Clarification.objects.filter(question__in=questions)
    return Counter(pk for each in (amended, clarified) for pk in each.values_list("question", flat=True))


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
