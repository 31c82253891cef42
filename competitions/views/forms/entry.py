from collections.abc import Callable
from functools import cached_property
from typing import Any

from django import forms
from django.core.validators import validate_email

from scoring.kinds.text import BadValue

from ...core import limits
from ...core.errors import Invalid
from ...models import Invitation
from ...people.invitations import LONGEST_DAYS
from ...people.rosters import addresses_in, read_roster
from ...tables.problems import FileError
from ...tables.source import Source
from ...tournaments.uploads import read_uploaded
from .fields import TextBox
from .uploads import TABLE_INPUT, TABLES


class EntryNameForm(forms.Form):
    name = forms.CharField(
        label="Your name on the leaderboard",
        max_length=limits.NAME_LENGTH,
        help_text="It is for this tournament alone, so it can be a pseudonym.",
    )

    def offer_groups(self, label: str, groups: list[str]) -> None:
        """The choice is never required, so that it holds up nobody's forecasts."""
        if groups:
            self.fields["group"] = forms.ChoiceField(
                label=label,
                required=False,
                choices=[("", "Choose later"), *zip(groups, groups, strict=True)],
                help_text="Whoever sees the leaderboard can see it. Only a host can change it afterwards.",
            )
            self.order_fields(["name", "group"])


class JoinForm(EntryNameForm):
    is_bot = forms.BooleanField(label="This entry is a bot: a program does its work", required=False)

    def __init__(self, data: Any, *, initial: dict[str, str], answered: int) -> None:
        super().__init__(data, initial=initial)
        if answered:  # on a shared computer, they may be someone else's
            self.fields["with_answers"] = forms.BooleanField(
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
        help_text="Optional. Paste addresses, or the columns of a class list. Names are passed over.",
    )
    roster = forms.FileField(
        label="Or to everyone in a file", required=False, help_text=TABLES, max_length=255, widget=TABLE_INPUT
    )

    @cached_property
    def lists(self) -> list[Source]:
        """What was pasted or uploaded, for any other column that is wanted. Validation fills it."""
        return []

    def clean_addresses(self) -> list[str]:
        self.lists.append(Source("The pasted list", self.cleaned_data["addresses"].encode()))
        return _checked(lambda: addresses_in(self.cleaned_data["addresses"]))

    def clean_roster(self) -> list[str]:
        def read() -> list[str]:
            self.lists.append(source := read_uploaded(self.cleaned_data["roster"]))
            return read_roster(source)

        return _checked(read) if self.cleaned_data["roster"] else []


def _checked(read: Callable[[], list[str]]) -> list[str]:
    try:
        addresses = read()
    except (BadValue, FileError, Invalid) as error:
        raise forms.ValidationError(str(error)) from None
    for address in addresses:
        try:
            validate_email(address)
        except forms.ValidationError:
            raise forms.ValidationError(f"“{address[:80]}” is not an e-mail address.") from None
    return addresses
