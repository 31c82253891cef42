"""The forecasting page's inputs: one item a question."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from scoring.kinds import Distribution
from scoring.kinds.text import BadValue

from ...core.errors import Invalid
from ...formats.questions.checkpoints import next_checkpoint
from ...formats.questions.crowd.reading import SeenCrowd
from ...formats.questions.forecasts.taking import Answer, check_texts
from ...formats.questions.forecasts.updates import doubts_about, fingerprint, is_clarified_since, wording_of
from ...models import Forecast, Question
from .charts import curve_chart
from .inputs import Percentages, inputs_for

SHOWN = "shown-"  # a hidden input for each question on the page, followed by its number


@dataclass
class FormItem:
    """One question on the forecast form.

    Three fingerprints come back with it, to say what the page showed.
    """

    question: Question
    saved: Forecast | None
    texts: list[str]  # one for each of its boxes
    note: str
    reasoning: str
    wording_shown: str
    inputs_shown: str
    asked_about: str = ""  # the texts that they were asked to check
    retyped: bool = False  # the page's script saw them type here, if only what was shown
    error: str = ""
    crowd: SeenCrowd | None = None  # if they may see it

    @classmethod
    def fresh(cls, question: Question, saved: Forecast | None) -> "FormItem":
        boxes = inputs_for(question.shape)
        texts = boxes.texts(saved.units) if saved else [""] * len(boxes.labels)
        note = " ".join(saved.note.splitlines()).strip() if saved else ""
        reasoning = _tidy(saved.reasoning_text) if saved else ""
        return cls(
            question, saved, texts, note, reasoning, wording_of(question), _typed(texts, note, reasoning)
        )

    @classmethod
    def posted(cls, question: Question, saved: Forecast | None, data: Mapping[str, str]) -> "FormItem":
        texts = [data.get(name, "").strip() for name in _input_names(question)]
        note = data.get(f"note-{question.number}", "").replace("\0", "").strip()
        reasoning = _tidy(data.get(f"reasoning-{question.number}", ""))
        wording, inputs, asked, *_ = [*data[f"{SHOWN}{question.number}"].split(), "", "", ""]
        retyped = str(question.number) in data.get("retyped", "").split()
        return cls(question, saved, texts, note, reasoning, wording, inputs, asked, retyped and any(texts))

    @property
    def shown(self) -> str:
        return f"{self.wording_shown} {self.inputs_shown} {self.asked_about}".strip()

    @property
    def inputs(self) -> list[tuple[str, str, str]]:
        """The name, label and text of each of its boxes."""
        return list(zip(_input_names(self.question), self.boxes.labels, self.texts, strict=True))

    @property
    def values(self) -> dict[str, str]:
        """The item's values under the form's field names, which `posted` reads back."""
        number = self.question.number
        texts = {
            f"{SHOWN}{number}": self.shown,
            f"note-{number}": self.note,
            f"reasoning-{number}": self.reasoning,
        }
        return texts | {name: text for name, _, text in self.inputs}

    @cached_property
    def next_checkpoint(self) -> datetime | None:
        return next_checkpoint(self.question, self.question.tournament)

    @cached_property
    def boxes(self) -> Percentages:
        return inputs_for(self.question.shape)

    @property
    def chart(self) -> dict[str, Any] | None:
        """A distribution's curve. The page's script draws it again as the boxes change."""
        shape, curve = self.question.shape, None
        if not isinstance(shape, Distribution):
            return None
        with suppress(BadValue):
            saved = self.saved.units if self.saved and not self.touched else None
            curve = shape.rows(saved or shape.forecast_units(self.boxes.read(self.texts).numbers))
        return curve_chart(shape, {"Yours": curve or ()})

    @property
    def touched(self) -> bool:
        """Whether they changed or retyped anything.

        An untouched item is not saved, so that it cannot undo a newer forecast from another tab or the API.
        """
        return self.retyped or self.inputs_shown != _typed(self.texts, self.note, self.reasoning)

    @property
    def clarified(self) -> bool:
        return is_clarified_since(self.question, self.saved)

    @property
    def changed_elsewhere(self) -> bool:
        return self.inputs_shown != self.fresh(self.question, self.saved).inputs_shown

    def answer(self) -> Answer | None:
        """The answer to save.

        None if it was left alone, or if it is wrong or in doubt: then `error` says why.
        """
        if not (self.touched or self._stands_by_it()):
            return None
        try:
            return self._read()  # even if it is what is saved: an earlier update may still be on its way
        except (BadValue, Invalid) as error:
            self.error = str(error)
            return None

    def _stands_by_it(self) -> bool:
        """Whether the page showed their forecast beside a newer clarification."""
        return (
            self.clarified and self.wording_shown == wording_of(self.question) and not self.changed_elsewhere
        )

    def _read(self) -> Answer:
        if self.wording_shown != wording_of(self.question):
            self.wording_shown = wording_of(self.question)
            raise BadValue("The host has just changed this question. Check your answer, then save again.")
        if not any(self.texts):
            raise BadValue(
                "A saved forecast can be changed, but not withdrawn."
                if self.saved
                else "A note or reasoning needs a forecast."
            )
        check_texts(self.question.key, self.note, self.reasoning)
        if self.saved and self.texts == self.fresh(self.question, self.saved).texts:
            # As it is stored: three boxes cannot show all of a distribution that a file or a bot gave.
            return Answer(self.question.key, self.question.shape, self.saved.units, self.note, self.reasoning)
        numbers, doubt, mended = self.boxes.read(self.texts)
        answer = Answer.to(self.question, numbers, self.note, self.reasoning)
        doubt = " ".join([doubt, *doubts_about(answer.shape, answer.units, self.saved)]).strip()
        if doubt and self.asked_about != fingerprint(self.texts):
            self.texts = list(mended) or self.texts
            self.asked_about = fingerprint(self.texts)
            raise BadValue(f"{doubt} To keep the answer as it is shown, save again.")
        return answer


def shown_numbers(data: Mapping[str, str]) -> list[str]:
    return [name.removeprefix(SHOWN) for name in data if name.startswith(SHOWN)]


def _tidy(text: str) -> str:
    """The text as a browser would send it back, with plain line breaks."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").strip()


def _typed(texts: list[str], note: str, reasoning: str) -> str:
    return fingerprint(texts, note, *filter(None, [reasoning]))


def _input_names(question: Question) -> Sequence[str]:
    boxes = len(inputs_for(question.shape).labels)
    return [f"forecast-{question.number}-{index}" for index in range(boxes)]
