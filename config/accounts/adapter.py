from datetime import timedelta
from hashlib import sha256
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.contrib.auth import get_user_model
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from competitions.core.conf import setting
from competitions.core.http import full_url
from competitions.models import Letter, User
from competitions.notifications.mail.letters import queue_letters
from competitions.people.addresses import digest_of, opt_out_path, willing_invitees

from .identities import link_waiting
from .links import reset_path_for_key
from .strangers import count_mail, is_stranger, mark_answered


def username_for(address: str) -> str:
    """Nobody sees it. It is the table's one unique column, so it stops a double click making two accounts."""
    return sha256(address.encode()).hexdigest()


class Adapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "That e-mail address and password do not match an account.",
        "email_taken": "This address already has an account. Sign in instead.",
        "too_many_login_attempts": "Too many wrong passwords. Try again in five minutes.",
        "incorrect_code": "That is not the code in our latest mail.",
    }

    def populate_username(self, request: HttpRequest, user: User) -> None:
        user.username = username_for(user.email)

    def is_ajax(self, request: HttpRequest) -> bool:
        return False  # these are pages; programs use the API

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        link_waiting(request, user)
        mark_answered(user.email)

    def get_login_stages(self) -> list[str]:
        return [f"{__package__}.verification.VerificationStage"]

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("competitions:profile")

    def get_reset_password_from_key_url(self, key: str) -> str:
        return full_url(self.request, reset_path_for_key(key))

    def get_email_confirmation_url(self, request: HttpRequest, emailconfirmation: Any) -> str:
        return full_url(request, reverse("account_confirm_email", args=[emailconfirmation.key]))

    def send_account_already_exists_mail(self, email: str) -> None:
        link = full_url(self.request, reverse("account_reset_password"))
        self.send_mail("account/email/account_already_exists", email, {"password_reset_url": link})

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Into the outbox, so no page waits for a mail server. A template's first line is the subject."""
        template = f"{template_prefix.removesuffix('_signup')}.txt"
        text = render_to_string(template, context | {"site_name": setting("SITE_NAME")})
        subject, _, body = text.strip().partition("\n")
        user = context.get("user") or get_user_model().objects.filter(email=email).first()
        letter = Letter(user=user, address=email, subject=subject, body=body.strip() + "\n")
        within_limits = count_mail(self.request, email)
        if is_stranger(user):
            if not (within_limits and willing_invitees([email.lower()])):
                return
            letter.opt_out_url = full_url(self.request, opt_out_path("address", digest_of(email)))
            letter.body += f"\nTo stop this site’s mail to this address:\n{letter.opt_out_url}\n"
        if "code" in context:
            letter.expires_at = timezone.now() + timedelta(seconds=settings.ACCOUNT_LOGIN_BY_CODE_TIMEOUT)
        queue_letters([letter], user=user)
