"""Finding the question that a cell or a heading names."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from competitions.shapes import BadValue, Shape, folded

from .problems import quoted


class Asked(NamedTuple):
    key: str
    title: str
    shape: Shape


class QuestionLookup:
    """By key, else by title. Case and spacing matter only where they tell two questions apart."""

    def __init__(self, questions: Sequence[tuple[str, str, Shape]]) -> None:
        self.questions = [Asked(*question) for question in questions]
        self._exact = {question.key: index for index, question in enumerate(self.questions)}
        self._loose: dict[str, int | None] = {}  # None where the text fits several
        for field in ("title", "key"):
            texts = [folded(getattr(question, field)) for question in self.questions]
            counts = Counter(texts)
            self._loose |= {text: at if counts[text] == 1 else None for at, text in enumerate(texts) if text}

    def __contains__(self, text: str) -> bool:
        return text in self._exact or folded(text) in self._loose

    def index(self, text: str) -> int:
        if text in self._exact:
            return self._exact[text]
        if text not in self:
            raise BadValue(f"There is no question {quoted(text)}." if text else "The question is missing.")
        if (index := self._loose[folded(text)]) is None:
            raise BadValue(f"{quoted(text)} fits more than one question. Use the question's exact key.")
        return index
