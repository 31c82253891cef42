from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from django import forms

from ...experiments.examples import MOST_QUESTIONS, NAMES, ONE_COIN, Example, ExampleQuestion
from .fields import WholeNumberField

FEWEST_FORECASTERS = 2


class Percentage(WholeNumberField):
    def __init__(self, label: str) -> None:
        problem = "Give a whole percentage from 0 to 100."
        messages = dict.fromkeys(("required", "invalid", "min_value", "max_value"), problem)
        super().__init__(label=label, min_value=0, max_value=100, error_messages=messages)


class PlaygroundForm(forms.Form):
    """The playground's grid, sized by the fields that are given. With none, it is the one-coin example."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        given = given if "outcome1" in given else _as_fields(ONE_COIN)
        super().__init__(given, label_suffix="")
        self.numbers = range(1, 1 + sum(f"outcome{row + 1}" in given for row in range(MOST_QUESTIONS)))
        self.names = NAMES[: max(sum(f"{name}1" in given for name in NAMES), FEWEST_FORECASTERS)]
        for number in self.numbers:
            self.fields |= {f"{name}{number}": Percentage(name) for name in self.names}
            self.fields[f"truth{number}"] = Percentage("True chance")
            self.fields[f"outcome{number}"] = forms.ChoiceField(
                label="Outcome", choices=[("yes", "Yes"), ("no", "No")]
            )

    @classmethod
    def showing(cls, example: Example) -> "PlaygroundForm":
        return cls(_as_fields(example))

    def by_question(self) -> Iterator[list[forms.BoundField]]:
        for number in self.numbers:
            yield [self[f"{name}{number}"] for name in (*self.names, "truth", "outcome")]

    def example(self) -> Example:
        data = self.cleaned_data
        return Example(
            tuple(
                ExampleQuestion(
                    forecasts=tuple(data[f"{name}{number}"] for name in self.names),
                    happened=data[f"outcome{number}"] == "yes",
                    truth=data[f"truth{number}"],
                )
                for number in self.numbers
            )
        )

    def changes(self) -> dict[str, Example]:
        """What each button that is allowed at this size would make of the example, by its label."""
        if not self.is_valid():
            return {}
        questions = self.example().questions
        offered = {}
        if len(questions) < MOST_QUESTIONS:
            offered["Add a question"] = (
                *questions,
                replace(questions[-1], happened=not questions[-1].happened),
            )
        if len(questions) > 1:
            offered["Remove a question"] = questions[:-1]
        if len(self.names) < len(NAMES):
            offered["Add a forecaster"] = tuple(
                replace(toss, forecasts=(*toss.forecasts, toss.truth)) for toss in questions
            )
        if len(self.names) > FEWEST_FORECASTERS:
            offered["Remove a forecaster"] = tuple(
                replace(toss, forecasts=toss.forecasts[:-1]) for toss in questions
            )
        return {label: Example(changed) for label, changed in offered.items()}


def _as_fields(example: Example) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for number, toss in enumerate(example.questions, start=1):
        fields |= {f"{name}{number}": said for name, said in zip(example.names, toss.forecasts, strict=True)}
        fields |= {f"truth{number}": toss.truth, f"outcome{number}": "yes" if toss.happened else "no"}
    return fields
