"""The forecasting page's inputs: one slot a question."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from .. import limits
from ..errors import Invalid
from ..models import Forecast, Question
from ..services.forecasts import Answer
from ..shapes import BadValue, plain, read_decimal

SHOWN = "shown-"  # a hidden input for each question on the page, followed by its number


@dataclass
class Slot:
    question: Question
    saved: Forecast | None
    texts: list[str]  # percentages, or the value of a numeric question
    note: str
    shown: str  # a fingerprint of the question's shape, then of the inputs, as the page first showed them
    error: str = ""

    @classmethod
    def fresh(cls, question: Question, saved: Forecast | None) -> "Slot":
        shape = question.shape
        texts = (
            [plain(number * _unit(question)) for number in shape.numbers(saved.units)]
            if saved
            else [""] * shape.width
        )
        note = " ".join(saved.note.splitlines()) if saved else ""
        return cls(question, saved, texts, note, _fingerprint(shape) + _fingerprint(texts, note.strip()))

    @classmethod
    def posted(cls, question: Question, saved: Forecast | None, data: Mapping[str, str]) -> "Slot":
        texts = [data.get(name, "").strip() for name in _input_names(question)]
        note = data.get(f"note-{question.number}", "").replace("\0", "").strip()
        return cls(question, saved, texts, note, data[f"{SHOWN}{question.number}"])

    @property
    def inputs(self) -> list[tuple[str, str, str]]:
        """(name, option, text)"""
        return list(zip(_input_names(self.question), self.question.options or [""], self.texts, strict=True))

    def answer(self) -> Answer | None:
        """None if there is nothing new to save, or if it is wrong: then `error` says why."""
        # Left as it was shown, so it must not undo a newer forecast from another tab or the API.
        if self.shown.endswith(_fingerprint(self.texts, self.note)):
            return None
        try:
            answer = self._read()
        except (BadValue, Invalid) as error:
            self.error = str(error)
            return None
        repeated = self.saved and (self.saved.units, self.saved.note) == (answer.units, answer.note)
        return None if repeated else answer

    def _read(self) -> Answer:
        shape = _fingerprint(self.question.shape)
        if not self.shown.startswith(shape):
            self.shown = shape
            raise BadValue("The host has just changed this question. Check your answer, then save again.")
        if not any(self.texts):
            raise BadValue(
                "A saved forecast can be changed, but not withdrawn."
                if self.saved
                else "A note needs a forecast."
            )
        if len(self.note) > limits.NOTE_LENGTH:
            raise BadValue(f"A note takes at most {limits.NOTE_LENGTH:,} characters.")
        # An option left empty has no chance: the sum still has to come to 100%.
        texts = (
            self.texts
            if self.question.kind == "numeric"
            else [text.removesuffix("%") or "0" for text in self.texts]
        )
        return Answer.to(
            self.question, [read_decimal(text) / _unit(self.question) for text in texts], self.note
        )


def shown_numbers(data: Mapping[str, str]) -> list[str]:
    return [name.removeprefix(SHOWN) for name in data if name.startswith(SHOWN)]


def _input_names(question: Question) -> Sequence[str]:
    return [f"forecast-{question.number}-{index}" for index in range(question.shape.width)]


def _unit(question: Question) -> Decimal:
    return Decimal(1 if question.kind == "numeric" else 100)


def _fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
