from datetime import datetime
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.safestring import SafeString

from scoring.kinds import Shape
from scoring.kinds.text import BadValue, is_date, plain

from ...core.times import time_zones
from ...tables.numerals import read_typed


class TextBox(forms.CharField):
    """A text area that turns browsers' CRLF into LF, so that unchanged text does not look changed."""

    def __init__(self, *, rows: int = 4, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows}), **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class NumberInput(forms.TextInput):
    """A text box that also posts back the text that the page showed, which need not be queried again."""

    shown: str | None = None

    def render(self, name: str, value: Any, *arguments: Any, **options: Any) -> SafeString:
        box = super().render(name, value, *arguments, **options)
        return box + forms.HiddenInput().render(f"shown-{name}", value) if value else box

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        self.shown = data.get(f"shown-{name}")
        return super().value_from_datadict(data, files, name)


class NumberField(forms.CharField):
    """A number as people type it, or a date. It cleans to the plain text that is stored."""

    widget = NumberInput

    def __init__(self, *, shape: Shape | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.shape = shape

    def clean(self, value: Any) -> str:
        text = super().clean(value)
        if not text or is_date(text):
            return text
        try:
            number, doubt = read_typed(text, self.shape)
        except BadValue as error:
            raise forms.ValidationError(str(error)) from None
        if doubt and value != self.widget.shown:
            raise forms.ValidationError(f"{doubt} If that is right, send the form again.")
        return plain(number)


class WholeNumberField(forms.IntegerField):
    def to_python(self, value: Any) -> int | None:
        try:
            number, doubt = read_typed(str(value))
        except BadValue:
            return super().to_python(value)
        if doubt and abs(number) < 1000:  # such as 2.000
            raise forms.ValidationError(self.error_messages["invalid"], code="invalid")
        return super().to_python(plain(number))


class MomentField(forms.DateTimeField):
    """A time in the active zone. One that daylight saving skips or repeats is refused, not guessed."""

    def __init__(self, *, required: bool = False, **options: Any) -> None:
        widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
        super().__init__(required=required, widget=widget, **options)

    def to_python(self, value: Any) -> datetime | None:
        try:
            return super().to_python(value)
        except forms.ValidationError as error:
            if error.code != "ambiguous_timezone":
                raise
            raise forms.ValidationError(
                "The clocks change then, so that time is skipped or repeated."
            ) from None

    def validate(self, value: datetime | None) -> None:
        super().validate(value)
        if value and not 1900 <= value.year <= 2200:
            raise forms.ValidationError("Give a year from 1900 to 2200.")

    def has_changed(self, initial: Any, data: Any) -> bool:
        # The widget shows minutes, and a stored time may have seconds.
        return self.widget.format_value(self.prepare_value(initial)) != (data or None)


def zone_choices() -> list[tuple[str, str]]:
    return [(zone, zone.replace("_", " ")) for zone in time_zones()]


def in_zone() -> str:
    return f"In {timezone.get_current_timezone_name().replace('_', ' ')} time."


def remember_what_was_shown(form: forms.BaseForm, *names: str) -> None:
    """Make `changed` compare with the page, not the database, so that a stale tab undoes no newer change."""
    for name in names or form.fields:
        form.fields[name].show_hidden_initial = True


def changed(form: forms.BaseForm) -> dict[str, Any]:
    return {name: form.cleaned_data[name] for name in form.changed_data}
