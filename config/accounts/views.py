"""The few of allauth's views that we change."""

from functools import wraps
from typing import Any

from allauth.account import views as allauth
from allauth.account.adapter import get_adapter
from allauth.account.models import EmailAddress
from django.conf import settings
from django.contrib import messages
from django.core.cache import cache
from django.db import IntegrityError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from competitions.core.conf import setting
from competitions.formats.questions.forecasts.unsaved_answers import adopt_answers
from competitions.models import User
from competitions.views.guards import View, account_page

from .verification import awaits_confirmation


class SignupView(allauth.SignupView):
    def form_valid(self, form: Any) -> HttpResponse:
        try:
            response = super().form_valid(form)
        except IntegrityError:  # another request has just made the account
            form.add_error("email", get_adapter().validation_error("email_taken"))
            return self.form_invalid(form)
        if user := getattr(self, "user", None):  # they may confirm their address on another device
            adopt_answers(self.request.session, user)
        return response


def with_mail(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponseBase:
        if not setting("SEND_MAIL"):
            raise Http404("This site sends no mail, so it cannot send a code.")
        return view(request)

    return guarded


@require_http_methods(["GET", "HEAD", "POST"])
def reset_password(request: HttpRequest) -> HttpResponse:
    if setting("SEND_MAIL"):
        return allauth.password_reset(request)
    return render(request, "account/ask_an_administrator.html")


@require_POST
@account_page
def send_confirmation(request: HttpRequest) -> HttpResponse:
    """For an account that was let in without confirming, such as one made before the site had mail."""
    user: User = request.user
    if awaits_confirmation(user) and user.email:
        if cache.add(f"confirmation:{user.pk}", True, settings.CONFIRMATION_SECONDS):
            EmailAddress.objects.add_email(request, user, user.email).send_confirmation(request)
        messages.info(request, f"Open the link that we have sent to {user.email}.")
    return redirect("competitions:profile")
