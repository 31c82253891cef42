"""How this format answers what the rest of the app asks of it."""

from competitions.models import Tournament

from ..base import Format


class QuestionsFormat(Format):
    name = Tournament.Format.QUESTIONS
