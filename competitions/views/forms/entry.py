from typing import Any

from django import forms
from django.core.validators import validate_email

from ... import limits
from ...models import Invitation
from ...people.invitations import LONGEST_DAYS, addresses_in
from .fields import TextBox


class EntryNameForm(forms.Form):
    name = forms.CharField(
        label="Your name on the leaderboard",
        max_length=limits.NAME_LENGTH,
        help_text="It is for this tournament alone, so it can be a pseudonym.",
    )


class JoinForm(EntryNameForm):
    is_bot = forms.BooleanField(label="This entry is a bot: a program makes its forecasts", required=False)

    def __init__(self, data: Any, *, initial: dict[str, str], drafted: int) -> None:
        super().__init__(data, initial=initial)
        if drafted:  # on a shared computer, they may be someone else's
            self.fields["with_draft"] = forms.BooleanField(
                label="Save those answers as mine", required=False, initial=True
            )


class InvitationForm(forms.Form):
    role = forms.ChoiceField(
        label="The link is for", choices=Invitation.Role, widget=forms.RadioSelect, initial="entrant"
    )
    days = forms.IntegerField(label="Days until it expires", min_value=1, max_value=LONGEST_DAYS, initial=14)
    addresses = TextBox(
        label="E-mail it to",
        required=False,
        help_text="Optional: addresses, separated by commas or on separate lines.",
    )

    def clean_addresses(self) -> list[str]:
        addresses = addresses_in(self.cleaned_data["addresses"])
        for address in addresses:
            try:
                validate_email(address)
            except forms.ValidationError:
                raise forms.ValidationError(f"“{address[:80]}” is not an e-mail address.") from None
        return addresses
