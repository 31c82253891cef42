"""A person's forecasts, and what they wrote beside them."""

from collections.abc import Iterator
from typing import Any

from competitions.core.features import PersonalData
from competitions.models import Entrant, Forecast, PrivateComment, Reasoning, Resolution, UnsavedAnswers, User
from competitions.models.forecasts import OLDEST_FIRST
from scoring.kinds.text import plain, unpack


class OwnForecasts(PersonalData):
    """Erasure takes the words. The numbers stay, and so do the resolutions that the person made as a host."""

    models = (Forecast, Reasoning, PrivateComment, UnsavedAnswers, Resolution)

    def of_entry(self, entrant: Entrant) -> dict[str, Any]:
        remarks = entrant.private_comments.values_list("question__key", "text", "made_at")
        return {
            "forecasts": list(_forecasts(entrant)),
            "comments": [
                {"question": key, "text": text, "made_at": made_at.isoformat()}
                for key, text, made_at in remarks
            ],
        }

    def erase_account(self, user: User) -> None:
        Reasoning.objects.filter(author=user).delete()
        UnsavedAnswers.objects.filter(user=user).delete()

    def erase_entry(self, entrant: Entrant) -> None:
        entrant.forecasts.exclude(note="").update(note="")
        Reasoning.objects.filter(forecast__entrant=entrant).delete()
        entrant.private_comments.all().delete()


def _forecasts(entrant: Entrant) -> Iterator[dict[str, Any]]:
    questions = entrant.tournament.questions.defer("description").in_bulk()
    rows = entrant.forecasts.order_by(*OLDEST_FIRST).values_list(
        "question", "packed", "made_at", "note", "reasoning__text"
    )
    for pk, packed, made_at, note, reasoning in rows:
        yield {
            "question": questions[pk].key,
            "title": questions[pk].title,
            **questions[pk].shape.as_json(unpack(packed), plain),
            "made_at": made_at and made_at.isoformat(),
            "note": note,
            "reasoning": reasoning or "",
        }
