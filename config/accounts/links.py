from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.urls import reverse

from competitions.models import User


def reset_path(user: User) -> str:
    """It dies after PASSWORD_RESET_TIMEOUT, or as soon as the user signs in or their password changes."""
    return reset_path_for_key(f"{user_pk_to_url_str(user)}-{default_token_generator.make_token(user)}")


def reset_path_for_key(key: str) -> str:
    return reverse("account_reset_password_from_key", args=key.split("-", 1))
