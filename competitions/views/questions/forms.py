from typing import Any

from django import forms

from scoring.kinds import KINDS
from scoring.kinds.text import BadValue

from ...core import limits
from ...core.options_and_ranges import SHAPE_FIELDS, BadShape, read_shape
from ...formats.questions.files.outcomes import HOSTS_ONLY, KNOWN_WORDS, NOW
from ...formats.questions.status import stays_open
from ...models import Proposal, Question
from ...proposals.proposing import HOSTS_CHOICES
from ..forms.fields import MomentField, NumberField, TextBox, changed, in_zone, remember_what_was_shown

FOLLOWS_DEADLINE = "{} Leave it empty to follow the tournament's deadline."
SINCE = "since"


class QuestionForm(forms.Form):
    FOLDED: tuple[str, ...] = ("draft", "opens_at", "closes_at", "topic", "key")

    title = forms.CharField(label="Question", max_length=limits.TITLE_LENGTH)
    description = TextBox(
        label="How it will resolve",
        required=False,
        max_length=limits.TEXT_LENGTH,
        help_text="The criteria and the source, in Markdown.",
    )
    kind = forms.ChoiceField(
        label="The answer is", choices=Question.Kinds, widget=forms.RadioSelect, initial="binary"
    )
    options = TextBox(required=False, help_text="For a question with several options: one a line.")
    lower = NumberField(
        label="Lowest value",
        required=False,
        help_text="Such as 0 or 12.5. For a low, middle and high value it can be a date: 2030-01-31.",
    )
    upper = NumberField(
        label="Highest value", required=False, help_text="Errors are measured against this range."
    )
    unit = forms.CharField(required=False, max_length=limits.UNIT_LENGTH, help_text="Such as °C or seats.")
    axis = forms.ChoiceField(
        required=False,
        choices=[
            ("linear", "Linear"),
            ("log", "Logarithmic: being out by a factor counts the same anywhere"),
        ],
        initial="linear",
    )
    private = forms.BooleanField(
        required=False,
        help_text="Its outcome stays hidden, and off the public board, until the result is published.",
    )
    draft = forms.BooleanField(required=False, help_text="Only hosts see a draft.")
    opens_at = MomentField(label="Opens")
    closes_at = MomentField(label="Closes")
    topic = forms.CharField(required=False, max_length=limits.TOPIC_LENGTH)
    key = forms.CharField(
        required=False,
        max_length=limits.KEY_LENGTH,
        help_text="Its name in files and the API. Leave it empty to get one.",
    )

    def __init__(
        self,
        data: Any,
        *,
        question: Question | None = None,
        proposal: Proposal | None = None,
        proposing: bool = False,
        live: bool = False,
    ) -> None:
        """It changes `question`, or makes one from `proposal`. An entrant who is `proposing` chooses less.

        A new question for a `live` round starts as a draft.
        """
        self.question, initial = question, {}
        if start := question or proposal:
            initial = {name: getattr(start, name) for name in self.base_fields if hasattr(start, name)}
            initial["options"] = "\n".join(start.options)
        if question and not question.has_own_close:
            initial["closes_at"] = None
        super().__init__(data, initial=initial)
        if live:
            self.initial["draft"] = True
            self.fields["title"].widget.attrs["autofocus"] = True
            self.fields["draft"].help_text = "Only hosts see a draft. Presenting opens it in its turn."
            self.FOLDED = tuple(name for name in self.FOLDED if name != "draft")
        if question:
            remember_what_was_shown(self)
        self.fields["opens_at"].help_text = f"{in_zone()} Leave it empty to open at once."
        self.fields["closes_at"].help_text = FOLLOWS_DEADLINE.format(in_zone())
        for name in HOSTS_CHOICES if proposing else ():
            del self.fields[name]

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        kind = KINDS[values.get("kind", "binary")]
        options = [option for line in values.get("options", "").splitlines() if (option := line.strip())]
        # The fields of other kinds are hidden, but may still hold what was typed in them.
        used = ["lower", "upper", "unit"] * kind.has_range + ["axis"] * kind.has_points
        for name in {"lower", "upper"} - set(used):
            self.errors.pop(name, None)
            values[name] = ""
        if self.has_error("lower") or self.has_error("upper"):
            return values
        try:
            given = {name: values.get(name, "") for name in used}
            values["shape"] = read_shape(kind.kind, options * kind.has_options, **given)
        except BadShape as error:
            self.add_error(error.field, str(error))
        return values

    def question_fields(self) -> dict[str, Any]:
        """The fields for `create_question` or, for an existing question, just those that changed."""
        values = changed(self) if self.question else self.cleaned_data
        shape = {"shape": self.cleaned_data["shape"]} if values.keys() & SHAPE_FIELDS else {}
        return {name: value for name, value in values.items() if name not in SHAPE_FIELDS} | shape


class ReopenForm(forms.Form):
    keys = forms.MultipleChoiceField(
        label="Questions to reopen",
        widget=forms.CheckboxSelectMultiple,
        error_messages={"invalid_choice": "“%(value)s” is no longer a closed, unresolved question."},
    )
    closes_at = MomentField(label="Their new close")
    confirmed = forms.BooleanField(label="Nobody can know yet how these questions end")

    def __init__(self, data: Any, *, questions: list[Question]) -> None:
        super().__init__(data)
        self.fields["keys"].choices = [(each.key, each.title) for each in questions]  # type: ignore[attr-defined]
        self.fields["closes_at"].help_text = FOLLOWS_DEADLINE.format(in_zone())


class ResolveForm(forms.Form):
    outcome: forms.Field = forms.CharField()
    source = forms.CharField(
        required=False,
        max_length=limits.NOTE_LENGTH,
        help_text="A link or a few words, shown with the outcome.",
    )
    who_knows = forms.ChoiceField(
        label="Who knows the outcome?",
        widget=forms.RadioSelect,
        choices=[
            (HOSTS_ONLY, "Only hosts. Forecasts count until the close."),
            (NOW, "It has just become known. Forecasts from now on do not count."),
            (SINCE, "It became known at the time below. Forecasts from then on do not count."),
        ],
    )
    known_at = MomentField(label="When it became known")

    def __init__(self, data: Any, *, question: Question, keeps_earlier_moment: bool) -> None:
        self.shape, current = question.shape, question.resolution
        has_outcome = current and not current.annulled
        initial = {"outcome": question.hosts_only_outcome, "source": question.hosts_only_source}
        if current and has_outcome:
            initial = {"outcome": current.outcome, "source": current.source, "who_knows": SINCE}
        elif question.hosts_only_outcome:
            initial["who_knows"] = HOSTS_ONLY
        super().__init__(data, initial=initial)
        if choices := [(outcome, self.shape.outcome_text(outcome)) for outcome in self.shape.outcomes]:
            self.fields["outcome"] = forms.ChoiceField(choices=choices, widget=forms.RadioSelect)
        elif self.shape.has_range:
            if self.shape.axis != "dates":
                self.fields["outcome"] = NumberField(shape=self.shape)
            self.fields["outcome"].help_text = f"The question's range is {self.shape.summary}."
        hint = (
            "Leave it empty to keep the earlier moment."
            if keeps_earlier_moment
            else "Leave it empty if that is now."
        )
        self.needs_time = stays_open(question) and not has_outcome
        if not stays_open(question):
            del self.fields["who_knows"]
        self.fields["known_at"].help_text = (
            in_zone() if self.needs_time else f"{in_zone()} Forecasts made from then on do not count. {hint}"
        )

    def clean_outcome(self) -> str:
        try:
            return self.shape.read_outcome(self.cleaned_data["outcome"])
        except BadValue as error:
            raise forms.ValidationError(str(error)) from None

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        who_knows = values.pop("who_knows", None)
        if who_knows == SINCE and self.needs_time and values.get("known_at", True) is None:
            self.add_error("known_at", "Give the time.")
        elif who_knows in KNOWN_WORDS and values.get("known_at"):
            self.add_error("known_at", "Clear this time, or choose it above.")
        elif who_knows in KNOWN_WORDS:
            values["known_at"] = who_knows
        return values


class AnnulForm(forms.Form):
    reason = forms.CharField(max_length=limits.NOTE_LENGTH, help_text="Entrants see it beside each question.")
