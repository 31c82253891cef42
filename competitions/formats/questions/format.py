"""How this format answers what the rest of the app asks of it."""

from typing import Any

from competitions.models import Tournament

from ..base import Format
from .pages import QuestionsPages


class QuestionsFormat(Format):
    name = Tournament.Format.QUESTIONS
    pages = QuestionsPages
    own_defaults = {}

    def own_settings(self) -> dict[str, Any]:
        return {}

    def save_own_settings(self, values: dict[str, Any]) -> dict[str, list[Any]]:
        return {}
