from datetime import datetime
from typing import Any

from django import forms
from django.utils import timezone

from ...clock import time_zones


class TextBox(forms.CharField):
    """Browsers send line breaks as CRLF, which would make unchanged text look changed."""

    def __init__(self, *, rows: int = 4, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows}), **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class MomentField(forms.DateTimeField):
    """A time in the active zone. One that daylight saving skips or repeats is refused, not guessed."""

    def __init__(self, **options: Any) -> None:
        widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
        super().__init__(required=False, widget=widget, **options)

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
    """Then `changed` compares with the page, not the database, so a stale tab undoes no newer change."""
    for name in names or form.fields:
        form.fields[name].show_hidden_initial = True


def changed(form: forms.BaseForm) -> dict[str, Any]:
    return {name: form.cleaned_data[name] for name in form.changed_data}
