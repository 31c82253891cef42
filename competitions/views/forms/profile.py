from typing import Any

from django import forms

from ...core import limits
from ...core.conf import setting
from .fields import zone_choices


def _zones() -> list[tuple[str, str]]:
    return [("", "Each tournament’s own"), *zone_choices()]


class ProfileForm(forms.Form):
    name = forms.CharField(
        label="Display name",
        max_length=limits.NAME_LENGTH,
        help_text="It is offered when you join a tournament, and shown when you host one. "
        "Each of your entries keeps its own name.",
    )
    timezone = forms.ChoiceField(
        label="Time zone", choices=_zones, required=False, help_text="Deadlines are shown in it."
    )
    wants_notices = forms.BooleanField(
        label="Send me notices by mail",
        required=False,
        help_text="Invitations, unanswered questions that close soon, outcomes and results.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not setting("SEND_MAIL"):
            del self.fields["wants_notices"]


class DeleteDataForm(forms.Form):
    confirmation = forms.RegexField(
        r"(?i)^delete$",
        strip=True,
        label="Type “delete” to confirm",
        error_messages={"invalid": "Type the word “delete”."},
        widget=forms.TextInput(attrs={"autocomplete": "off"}),
    )
