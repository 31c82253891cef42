"""Signing in through an OpenID Connect provider, which must vouch for the address."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.contrib import messages
from django.contrib.auth import get_user_model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe
from requests import RequestException

from competitions.errors import Invalid
from competitions.models import User
from competitions.people.names import rename_user

from .verification import hand_to_owner

logger = logging.getLogger(__name__)


class Adapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """An address that nobody vouched for would let one person wait inside another's account."""
        provider, addresses = sociallogin.provider, sociallogin.email_addresses
        trusted = provider.app.settings["verified_email"]
        vouched = [
            each.email
            for each in addresses
            if each.verified and (not trusted or self.is_email_verified(provider, each.email))
        ]
        claims = sociallogin.account.get_provider_account().get_user_data()
        denied = claims.get("email_verified") in (
            False,
            "false",
        )  # a trusted domain stands in only for silence
        if denied or not vouched or sociallogin.state.get("process", "login") != "login":
            raise ImmediateHttpResponse(_turn_back(request, f"{provider.name} did not confirm your address."))
        user = sociallogin.user
        if sociallogin.is_existing:
            if user.is_active:
                hand_to_owner(request, user)
        elif get_user_model().objects.filter(email__iexact=vouched[0]).exists():
            raise ImmediateHttpResponse(redirect("account_inactive"))

    def save_user(self, request: HttpRequest, sociallogin: SocialLogin, form: Any = None) -> User:
        name = sociallogin.user.get_full_name()
        sociallogin.user.first_name = sociallogin.user.last_name = ""
        sociallogin.account.extra_data = {}
        user = super().save_user(request, sociallogin, form)
        with suppress(Invalid):  # they give one when they first join
            rename_user(user, name)
        return user

    def on_authentication_error(self, request: HttpRequest, provider: Any, *_: Any, **details: Any) -> None:
        logger.warning("Signing in with %s failed: %r", provider.name, details.get("exception"))
        raise ImmediateHttpResponse(_turn_back(request, f"Signing in with {provider.name} did not finish."))


def reaching_a_provider(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @require_safe
    @wraps(view)
    def guarded(request: HttpRequest, provider_id: str) -> HttpResponse:
        try:
            return view(request, provider_id)
        except RequestException as error:
            logger.warning("The sign-in provider %s did not answer: %r", provider_id, error)
            return _turn_back(request, "That sign-in service did not answer.")

    return guarded


def _turn_back(request: HttpRequest, cause: str) -> HttpResponse:
    messages.error(request, f"{cause} Try again, or sign in another way.", "openid-failed")
    return redirect("account_login")
