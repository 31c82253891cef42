"""Finding the question that a cell or a heading names."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from competitions.tables.problems import quoted
from scoring.kinds import Shape
from scoring.kinds.text import BadValue, folded, read_decimal


class Asked(NamedTuple):
    key: str
    title: str
    shape: Shape


class QuestionLookup:
    """Finds a question by key, else by title. Case and spacing matter only where they tell two apart."""

    def __init__(self, questions: Sequence[tuple[str, str, Shape]]) -> None:
        self.questions = [Asked(*question) for question in questions]
        self._exact = {question.key: index for index, question in enumerate(self.questions)}
        self.remembered: dict[
            Hashable, Callable[..., Any]
        ] = {}  # readers of rows, shared by a folder's files

    @cached_property
    def _loose(self) -> dict[str, int | None]:
        """None where the text fits several."""
        loose: dict[str, int | None] = {}
        for field in ("title", "key"):
            texts = [folded(getattr(question, field)) for question in self.questions]
            counts = Counter(texts)
            loose |= {text: at if counts[text] == 1 else None for at, text in enumerate(texts) if text}
        return loose

    @cached_property
    def _titled(self) -> dict[str, int]:
        titles = Counter(question.title for question in self.questions)
        return {each.title: at for at, each in enumerate(self.questions) if titles[each.title] == 1}

    def __contains__(self, text: str) -> bool:
        return text in self._exact or folded(text) in self._loose

    def index_beside(self, key: str, title: str) -> int:
        """The question of a row that has both a key and a title.

        The title can settle it, because a spreadsheet turns the key 1.10 into 1.1 and leaves the title alone.
        """
        if not title or title == key or (titled := self._titled.get(title)) is None:
            return self.index(key)
        own = self.questions[titled].key
        if _same_number(key, own) or self.index(key) == titled:
            return titled
        raise BadValue(f"This row has the key {quoted(key)}, but the title of question {quoted(own)}.")

    def index(self, text: str) -> int:
        if text in self._exact:
            return self._exact[text]
        if text not in self:
            raise BadValue(f"There is no question {quoted(text)}." if text else "The question is missing.")
        if (index := self._loose[folded(text)]) is None:
            raise BadValue(f"{quoted(text)} fits more than one question. Use the question's exact key.")
        return index


def _same_number(first: str, second: str) -> bool:
    with suppress(BadValue):
        return read_decimal(first.replace(",", ".")) == read_decimal(second)
    return False
