from collections.abc import Collection
from typing import Any

from django import forms

from scoring import registry
from scoring.lab import planner
from scoring.lab.worlds import World

from .fields import WholeNumberField


class ExperimentForm(forms.Form):
    mechanisms = forms.MultipleChoiceField(
        label="Compare with standard",
        widget=forms.CheckboxSelectMultiple,
        initial=list(registry.COMPARED),
    )
    train = forms.RegexField(
        r"^\d{1,4}([ ,]+\d{1,4})*$",
        label="Questions scored",
        required=False,
        max_length=100,
        help_text="Sizes such as 5, 10, 20. Leave it empty for every fifth size, up to all that are left.",
        error_messages={"invalid": "Give whole numbers, such as 5, 10, 20."},
    )
    test = forms.IntegerField(
        label="Questions held out", required=False, help_text="Usually 10, or a third of them."
    )
    splits = WholeNumberField(label="Random splits", initial=150)

    def __init__(self, data: Any, *, leave_out: Collection[str]) -> None:
        super().__init__(data)
        offered = (
            each for each in registry.mechanisms().values() if each.name not in {"standard", *leave_out}
        )
        self.fields["mechanisms"].choices = [(each.name, each.title) for each in offered]  # type: ignore[attr-defined]

    def clean_train(self) -> list[int]:
        return [int(size) for size in self.cleaned_data["train"].replace(",", " ").split()]


class PlannerForm(forms.Form):
    entrants = WholeNumberField(min_value=planner.ENTRANTS[0], max_value=planner.ENTRANTS[1], initial=100)
    questions = WholeNumberField(min_value=planner.QUESTIONS[0], max_value=planner.QUESTIONS[1], initial=30)
    herding = forms.TypedChoiceField(
        label="How much of their error do entrants share?",
        coerce=float,
        choices=[
            (0.0, "None: each errs alone"),
            (World.herding, "Some"),
            (0.7, "Most: they read the same news"),
        ],
        initial=World.herding,
    )
