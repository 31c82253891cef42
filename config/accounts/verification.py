"""With mail, a new account confirms its address before it signs in. Nobody else is ever kept out."""

from datetime import timedelta

from allauth.account.authentication import get_authentication_records
from allauth.account.models import EmailAddress
from allauth.account.stages import EmailVerificationStage
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.utils import timezone

from competitions.core.conf import setting
from competitions.models import Letter, Run, User
from competitions.notifications.mail.smtp import RECIPIENTS_FAULT
from competitions.notifications.mail.trouble import account_mail_trouble
from competitions.people.tokens import revoke_all_tokens

from .identities import unlink_all

HELD_UP_AFTER = timedelta(minutes=1)


class VerificationStage(EmailVerificationStage):
    def handle(self) -> tuple[HttpResponse | None, bool]:
        user = self.login.user  # None for a sign-up with a taken address, which must look like any other
        if user is None or not (user.last_login or self._used_reset_link() or _mail_is_held_up(user)):
            return super().handle()
        if awaits_confirmation(user):
            messages.info(self.request, "To get notices by mail, confirm your address on your account page.")
        return None, True

    def _used_reset_link(self) -> bool:
        """It came to their address, or from an administrator, who has vouched for them."""
        records = get_authentication_records(self.request, self.login.user)
        return bool(records) and records[-1]["method"] == "password_reset"


@transaction.atomic
def hand_to_owner(request: HttpRequest, user: User) -> None:
    """For whoever has just proved the address in a way that needs no password.

    If it was unconfirmed, anyone could have made the account, so every other way into it ends.
    """
    if _is_confirmed(user):
        return
    if lost := lost_to_owner(user):
        message = (
            "Your address is now confirmed. Anyone could have made this account before that, so we have "
            f"ended {lost}. Set up what you need again from your account page."
        )
        messages.warning(request, message, "ended")
    user.set_unusable_password()
    user.save(update_fields=["password"])
    revoke_all_tokens(user)
    unlink_all(user)
    EmailAddress.objects.update_or_create(
        user=user, email=user.email.lower(), defaults={"verified": True, "primary": True}
    )


def lost_to_owner(user: User) -> str:
    """What `hand_to_owner` would end, in words."""
    if _is_confirmed(user):
        return ""
    lost = ["its password"] if user.has_usable_password() else []
    if tokens := user.brierpatch_tokens.count():  # not named, because a stranger may have chosen the names
        lost.append(f"the {tokens} API token{pluralize(tokens)} of its bots and scripts")
    return " and ".join(lost)


def awaits_confirmation(user: User) -> bool:
    return setting("SEND_MAIL") and not _is_confirmed(user)


def _is_confirmed(user: User) -> bool:
    return EmailAddress.objects.filter(user=user, verified=True).exists()


def _mail_is_held_up(user: User) -> bool:
    """By a fault. A worker that is only busy with something else will get to it."""
    cutoff = timezone.now() - HELD_UP_AFTER
    # A letter that its own recipient puts off is not held up by the site, so long as it is tried on time.
    overdue = Letter.objects.filter(user=user, created_at__lt=cutoff).exclude(
        error=RECIPIENTS_FAULT, due_at__gte=cutoff
    )
    if not overdue.exists():
        return False
    working = Run.objects.filter(state=Run.State.RUNNING, due_at__gt=timezone.now())
    busy = working.exclude(kind__in=[Run.Kind.SCORING, Run.Kind.MAIL])
    return bool(account_mail_trouble([user])) or not busy.exists()
