"""Signing in by a mailed code. allauth's own flow needs the account first; here the right code makes it."""

import time
from typing import Any

from allauth.account import views as allauth
from allauth.account.adapter import get_adapter
from allauth.account.mixins import NextRedirectMixin, RedirectAuthenticatedUserMixin
from allauth.account.utils import perform_login
from allauth.core import ratelimit
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import get_user_model
from django.contrib.auth.hashers import make_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.generic import FormView

from competitions.models import User

from .adapter import username_for
from .forms import CodeForm, CodeRequestForm
from .verification import hand_to_owner, lost_to_owner

IN_SESSION = "sign_in_code"


class AskForCodeView(allauth.RequestLoginCodeView):
    form_class = CodeRequestForm

    def form_valid(self, form: Any) -> HttpResponse:
        address, code = form.cleaned_data["email"].lower(), get_adapter().generate_login_code()
        user, earlier = _account_with(address), _pending(self.request)
        if user is None or user.is_active:
            context = {"code": code, "user": user, "lost": user and lost_to_owner(user)}
            get_adapter().send_mail("account/email/login_code", address, context)
        until = time.time() + settings.ACCOUNT_LOGIN_BY_CODE_TIMEOUT
        self.request.session[IN_SESSION] = {"address": address, "code": code, "until": until}
        if earlier and earlier["address"] == address:
            messages.info(
                self.request, "Use the code in the newest mail. The others no longer work.", "again"
            )
        return redirect(self.get_success_url())

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(pending=_pending(self.request), **context)


class EnterCodeView(RedirectAuthenticatedUserMixin, NextRedirectMixin, FormView):
    template_name = "account/confirm_login_code.html"

    def get(self, request: HttpRequest) -> HttpResponse:
        return super().get(request) if _pending(request) else self._ask_again()

    def post(self, request: HttpRequest) -> HttpResponse:
        pending = _pending(request)
        # Counted outside the session, which guesses that are sent together would each read afresh.
        if not (pending and ratelimit.consume(request, action="guess_code", key=pending["code"])):
            return self._ask_again()
        form = CodeForm(request.POST, code=pending["code"])
        if form.is_valid():
            return self._sign_in(pending["address"])
        if ratelimit.consume(request, action="guess_code", key=pending["code"], dry_run=True):
            return self.form_invalid(form)
        return self._ask_again()

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        context.setdefault("form", CodeForm())
        return super().get_context_data(
            email=self.request.session[IN_SESSION]["address"],
            login_url=self.passthrough_next_url(reverse("account_login")),
            signup_url=self.passthrough_next_url(reverse("account_signup")),
            **context,
        )

    def _sign_in(self, address: str) -> HttpResponse:
        del self.request.session[IN_SESSION]
        if not (user := _account_with(address)):
            user, _ = get_user_model().objects.get_or_create(
                username=username_for(address), defaults={"email": address, "password": make_password(None)}
            )
        hand_to_owner(self.request, user)
        return perform_login(self.request, user, redirect_url=self.get_next_url())

    def _ask_again(self) -> HttpResponse:
        if self.request.session.pop(IN_SESSION, None):
            message = "That code has expired, or has had three wrong tries. Ask for another."
            messages.error(self.request, message, "dead-code")
        return redirect(self.passthrough_next_url(reverse("account_request_login_code")))


def _pending(request: HttpRequest) -> dict[str, Any] | None:
    pending = request.session.get(IN_SESSION)
    return pending if pending and time.time() < pending["until"] else None


def _account_with(address: str) -> User | None:
    return get_user_model().objects.filter(email__iexact=address).order_by("pk").first()
