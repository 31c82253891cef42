from typing import Any

from django import forms

from ...core import limits
from ...track_records.entries import Entry


class ShareRecordForm(forms.Form):
    name = forms.CharField(
        label="Name on the record", max_length=limits.NAME_LENGTH, help_text="It can be a pseudonym."
    )
    tournaments = forms.MultipleChoiceField(
        label="Entries to link",
        widget=forms.CheckboxSelectMultiple,
        required=False,  # `share_record` says what to do instead
        help_text="Readers will know that the ticked entries are all yours, whatever they are called. "
        "An entry that you make later stays off the record until you tick it.",
        error_messages={"invalid_choice": "You no longer have an active entry in “%(value)s”."},
    )

    def __init__(self, *args: Any, entries: list[Entry], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["tournaments"].choices = [  # type: ignore[attr-defined]
            (entry.slug, _label(entry)) for entry in entries
        ]


def _label(entry: Entry) -> str:
    who = f"in the team {entry.name}" if entry.is_team else f"as {entry.name}"
    return f"{entry.title}, {who}" + " (shown only to those who are in that tournament)" * (
        not entry.is_listed
    )
