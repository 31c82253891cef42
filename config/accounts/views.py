"""The few of allauth's views that we change."""

from typing import Any

from allauth.account import views as allauth
from allauth.account.adapter import get_adapter
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from competitions.conf import setting


class SignupView(allauth.SignupView):
    def form_valid(self, form: Any) -> HttpResponse:
        try:
            return super().form_valid(form)
        except IntegrityError:  # a double click, whose other half has made the account
            form.add_error("email", get_adapter().validation_error("email_taken"))
            return self.form_invalid(form)


@require_http_methods(["GET", "HEAD", "POST"])
def reset_password(request: HttpRequest) -> HttpResponse:
    if setting("SEND_MAIL"):
        return allauth.password_reset(request)
    return render(request, "account/ask_an_administrator.html")
