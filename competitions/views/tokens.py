from hashlib import sha256

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from ..core import limits
from ..core.kept_values import refilled
from ..models import ApiToken, Bot
from ..people.tokens import create_token, revoke_token
from .guards import account_page, posted, refusals_into


class TokenForm(forms.Form):
    name = forms.CharField(
        label="Name of a new token", max_length=limits.NAME_LENGTH, help_text="So that you know it later."
    )


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@account_page
def tokens(request: HttpRequest) -> HttpResponse:
    """List and create tokens.

    A new one is shown in the POST's own response, since a redirect would have to store it somewhere.
    """
    form, secret = TokenForm(posted(request)), ""
    if form.is_valid():
        with refusals_into(form):
            secret = create_once(request, form.cleaned_data["name"])
            form = TokenForm()
    context = {
        "form": refilled(request, form),
        "secret": secret,
        "tokens": _own_tokens(request).filter(bot=None).order_by("-created"),
    }
    return render(request, "competitions/tokens.html", context)


@require_POST
@account_page
def revoke(request: HttpRequest) -> HttpResponse:
    token = get_object_or_404(_own_tokens(request), token_key=request.POST.get("key", "").replace("\0", ""))
    revoke_token(token)
    messages.success(request, f"“{token.name}” no longer works.")
    return redirect("competitions:bots" if token.bot_id else "competitions:tokens")


def create_once(request: HttpRequest, name: str, bot: Bot | None = None) -> str:
    """Create a token, or give the same one again if the form is sent twice.

    The seed is the form's CSRF token, which is random for each showing of the form.
    """
    seed = request.POST.get("csrfmiddlewaretoken", "")
    mark = "brierpatch_token_" + sha256(repr((seed, name.split())).encode()).hexdigest()[:16]
    secret = create_token(
        request.user, name, bot=bot, seed=seed, made_before=bool(seed) and mark in request.session
    )
    request.session[mark] = True  # or a reload would revive the token after it is revoked
    return secret


def _own_tokens(request: HttpRequest) -> QuerySet[ApiToken]:
    return ApiToken.objects.filter(user=request.user.pk)
