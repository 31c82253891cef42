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
from django.urls import reverse
from django.views.decorators.http import require_safe
from requests import RequestException

from competitions.core.errors import Invalid
from competitions.formats.questions.forecasts.unsaved_answers import adopt_answers
from competitions.models import User
from competitions.people.names import rename_user

from .identities import Identity, is_waiting, link, linked_user, possible_user, wait_for_sign_in
from .verification import hand_to_owner

GOOGLE = "https://accounts.google.com"

logger = logging.getLogger(__name__)


class Adapter(DefaultSocialAccountAdapter):
    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> User:
        """It runs before allauth looks for a link by the provider's name, and stores the claims in it."""
        sociallogin.identity = _identity(request, sociallogin)
        sociallogin.account.provider, sociallogin.account.extra_data = sociallogin.identity.issuer, {}
        return super().populate_user(request, sociallogin, data)

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        identity: Identity = sociallogin.identity
        if sociallogin.state.get("process", "login") != "login":
            raise _did_not_finish(request, identity.provider_name)
        sociallogin.state.pop("id_token", None)  # the session would keep it
        sociallogin.email_addresses[0].verified = identity.proves_address
        if user := _account_of(request, identity, sociallogin.get_redirect_url(request)):
            sociallogin.user = user

    def save_user(self, request: HttpRequest, sociallogin: SocialLogin, form: Any = None) -> User:
        name = sociallogin.user.get_full_name()
        sociallogin.user.first_name = sociallogin.user.last_name = ""
        user = super().save_user(request, sociallogin, form)
        with suppress(Invalid):  # they give one when they first join
            rename_user(user, name)
        adopt_answers(request.session, user)  # they may confirm their address on another device
        return user

    def on_authentication_error(self, request: HttpRequest, provider: Any, *_: Any, **details: Any) -> None:
        logger.warning("Signing in with %s failed: %r", provider.name, details.get("exception"))
        raise _did_not_finish(request, provider.name)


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


def _identity(request: HttpRequest, sociallogin: SocialLogin) -> Identity:
    """An address that nobody vouched for would let one person wait inside another's account."""
    provider, given = sociallogin.provider, sociallogin.account.extra_data
    token, url = given.get("id_token", {}), provider.app.settings["server_url"]
    claims, issuer = token | given.get("userinfo", {}), token.get("iss", url)
    others = {app["settings"]["server_url"] for app in provider.get_settings()["APPS"]} - {url}
    if issuer.rstrip("/") in others:
        logger.warning("The sign-in provider %s answered as another one, %s.", provider.name, issuer)
        raise _did_not_finish(request, provider.name)

    address = next((each.email.lower() for each in sociallogin.email_addresses if each.verified), "")
    domain = address.rpartition("@")[2]
    domains = [each.lower() for each in provider.app.settings["verified_email"]]
    denied = claims.get("email_verified") in (False, "false")  # a listed domain stands in only for silence
    if denied or not address or (domains and domain not in domains):
        raise ImmediateHttpResponse(_turn_back(request, f"{provider.name} did not confirm your address."))
    # A Google account can have any address, and keep it after losing the mailbox. `hd` marks Workspace.
    proves_address = bool((domain == "gmail.com" or claims.get("hd")) if issuer == GOOGLE else domains)
    return Identity(issuer, sociallogin.account.uid, address, proves_address, provider.sub_id, provider.name)


def _account_of(request: HttpRequest, identity: Identity, next_url: str | None) -> User | None:
    """None for a newcomer."""

    def sign_in_first(user: User, message: str) -> ImmediateHttpResponse:
        wait_for_sign_in(request, identity, user)
        messages.warning(request, message, "sign-in-first")
        return ImmediateHttpResponse(
            redirect(reverse("account_login", query={"next": next_url} if next_url else None))
        )

    name, linked = identity.provider_name, linked_user(identity)
    owner = get_user_model().objects.filter(email__iexact=identity.address).order_by("pk").first()
    if not (user := linked or owner):
        if (possible := possible_user(identity)) and not is_waiting(request, identity):
            raise sign_in_first(
                possible,
                f"If you have an account here under an earlier address, sign in to it another way, and "
                f"{name} will open it from then on. If you are new here, continue with {name} again.",
            )
        return None
    if not user.is_active:
        raise ImmediateHttpResponse(redirect("account_inactive"))
    if user != request.user:
        if user == owner and identity.proves_address:
            hand_to_owner(request, user)
        elif not linked:
            raise sign_in_first(
                user,
                f"{identity.address} already has an account here. Sign in to it another way this once, and "
                f"{name} will open it from then on.",
            )
    link(user, identity.issuer, identity.subject)
    return user


def _did_not_finish(request: HttpRequest, name: str) -> ImmediateHttpResponse:
    return ImmediateHttpResponse(_turn_back(request, f"Signing in with {name} did not finish."))


def _turn_back(request: HttpRequest, cause: str) -> HttpResponse:
    messages.error(request, f"{cause} Try again, or sign in another way.", "openid-failed")
    return redirect("account_login")
