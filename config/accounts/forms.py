"""allauth's forms, in our words, with a display name at sign-up."""

from typing import Any

from allauth.account import forms as allauth
from allauth.core import context, ratelimit
from django import forms
from django.contrib.auth import get_user_model
from django.contrib.auth.hashers import make_password
from django.core.validators import MaxLengthValidator
from django.http import HttpRequest

from competitions.core import limits
from competitions.core.errors import Invalid
from competitions.models import User
from competitions.people.names import clean_name, rename_user

from .identities import unlink_all
from .strangers import NETWORK_IS_WAITING, network_is_waiting

PASSWORD_HELP = "At least 10 characters, and not a common password. A few unrelated words work well."
LABELS = {
    "email": "E-mail address",
    "login": "E-mail address",
    "remember": "Stay signed in on this device",
    "oldpassword": "Current password",
    "password2": "New password, again",
}


class Reworded(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.label = LABELS.get(name, field.label)
            field.widget.attrs.pop("placeholder", None)
        if "password1" in self.fields:
            self.fields["password1"].help_text = PASSWORD_HELP
            self.fields["password1"].label = "New password" if "password2" in self.fields else "Password"


class SignupForm(Reworded, allauth.SignupForm):
    name = forms.CharField(
        label="Display name",
        max_length=limits.NAME_LENGTH,
        help_text="It is offered as your name when you join a tournament. You can change it later.",
        widget=forms.TextInput(attrs={"autocomplete": "nickname"}),
    )
    field_order = ["email", "name", "password1"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        email = self.fields["email"]
        email.help_text = "You sign in with it. Only your tournaments’ hosts and administrators see it."
        email.validators.append(MaxLengthValidator(get_user_model()._meta.get_field("email").max_length))

    def clean_email(self) -> str:
        if network_is_waiting(context.request):
            raise forms.ValidationError(NETWORK_IS_WAITING, "mail_limit")
        return super().clean_email()

    def clean_name(self) -> str:
        try:
            return clean_name(self.cleaned_data["name"])
        except Invalid as refusal:
            raise forms.ValidationError(refusal.message) from None

    def signup(self, request: HttpRequest, user: User) -> None:
        rename_user(user, self.cleaned_data["name"])


class LoginForm(Reworded, allauth.LoginForm):
    pass


class ChangePasswordForm(Reworded, allauth.ChangePasswordForm):
    pass


class NewPasswordForm(Reworded, allauth.ResetPasswordKeyForm):
    def save(self) -> None:
        """Whoever else had a way in is put out. A provider that proves the address links itself again."""
        super().save()
        unlink_all(self.user)


class FirstPasswordForm(Reworded, allauth.SetPasswordForm):
    def save(self) -> None:
        """`set_password` would revoke the API tokens, in case an old password had leaked. There was none."""
        self.user.password = make_password(self.cleaned_data["password1"])
        self.user.save(update_fields=["password"])


class CodeRequestForm(Reworded, allauth.RequestLoginCodeForm):
    def clean_email(self) -> str:
        address = self.cleaned_data["email"].lower()
        MaxLengthValidator(get_user_model()._meta.get_field("email").max_length)(address)
        if not ratelimit.consume(context.request, action="request_login_code", key=address):
            raise forms.ValidationError(
                "We have sent several codes already. Use the newest, or try again in a few minutes.",
                "too_many",
            )
        return address


class CodeForm(Reworded, allauth.ConfirmLoginCodeForm):
    pass
