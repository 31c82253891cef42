from hashlib import sha256

from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest
from django.urls import reverse

from competitions.models import User


class Adapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "That e-mail address and password do not match an account.",
        "email_taken": "This address already has an account. Sign in instead.",
        "too_many_login_attempts": "Too many wrong passwords. Try again in five minutes.",
    }

    def populate_username(self, request: HttpRequest, user: User) -> None:
        # Nobody sees it. It is the table's one unique column, so it stops a double click making two accounts.
        user.username = sha256(user.email.encode()).hexdigest()

    def is_ajax(self, request: HttpRequest) -> bool:
        return False  # these are pages; programs use the API

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("competitions:home")
