"""Decorators that every page passes through: who may be here, in which time zone, and how refusals look."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ValidationError
from django.db import transaction
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.cache import patch_cache_control
from django.utils.http import url_has_allowed_host_and_scheme
from django.views import csrf

from ..core.double_submission import handle_once
from ..core.errors import Busy, Forbidden, Refusal
from ..core.kept_values import forget_values, keep_values
from ..formats.routes import require_format
from ..people.access import access_to, profile_of, why_not_entered
from ..walk_ins.cookies import browser_digest, holds_walk_in

View = Callable[..., HttpResponseBase]

FOR_HOSTS = "Only a host of this tournament can open this page."
NEEDS_ACCOUNT = "That needs an account. Under My record, you can keep your entry in one."


def page(view: View) -> View:
    """Anyone may open it. Times are in the reader's zone, and a refusal becomes a page that says why.

    A form that is sent twice is handled once, and one that is turned away keeps its values.
    """

    def respond(request: HttpRequest, arguments: dict[str, Any], is_known: bool) -> HttpResponseBase:
        # Before the view: to a member who has been signed out, their tournament may not exist.
        if not is_known and _form_needs_a_sender(request):
            return sign_in(request)
        try:
            return view(request, **arguments)
        except Busy as busy:
            response = render(request, "competitions/busy.html", status=busy.status)
            response["Retry-After"] = busy.seconds
            if request.method == "GET":
                response["Refresh"] = random.randint(
                    busy.seconds, 3 * busy.seconds
                )  # so that a class spreads out
            return response
        except Refusal as refusal:
            context = {"refusal": refusal, "slug": arguments.get("slug")}
            return render(request, "competitions/refused.html", context, status=refusal.status)

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        is_known = request.user.is_authenticated or (
            request.method == "POST" and holds_walk_in(request, arguments.get("slug"))
        )
        with timezone.override(reader_zone(request) or None):
            response = handle_once(request, lambda: respond(request, arguments, is_known), is_known=is_known)
        forget_values(request, response)
        patch_cache_control(response, private=True)
        return response

    # Services make their own short transactions. A project's ATOMIC_REQUESTS would prolong their locks.
    return transaction.non_atomic_requests(guarded)


def account_page(view: View) -> View:
    """For anyone who is signed in."""

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        return view(request, **arguments) if request.user.is_authenticated else sign_in(request)

    return page(guarded)


def tournament_page(view: View) -> View:
    """For anyone who can see the tournament. The view gets their `Access` in place of the slug."""

    @wraps(view)
    def guarded(
        request: HttpRequest, slug: str, route_format: str | None = None, **arguments: Any
    ) -> HttpResponseBase:
        access = access_to(slug, request.user, browser_digest(request))
        require_format(access.tournament, route_format)
        timezone.activate(reader_zone(request) or access.tournament.timezone)
        return view(request, access, **arguments)

    return page(guarded)


def entrant_page(view: View) -> View:
    """For entrants who have an account."""
    return _restricted(view, "is_member")


def entrant_or_walk_in_page(view: View) -> View:
    """For all entrants. A walk-in's `request.user` is anonymous, so the view must go by `access.entrant`."""
    return _restricted(view, "is_member", walk_ins=True)


def forecaster_page(view: View) -> View:
    """For entrants who have an account, and for hosts where they can answer too."""
    return _restricted(view, "is_forecaster")


def host_page(view: View) -> View:
    """For the tournament's hosts.

    Times are in the tournament's zone, so that co-hosts mean the same thing.
    """

    @wraps(view)
    def in_tournament_zone(request: HttpRequest, access: Any, **arguments: Any) -> HttpResponseBase:
        timezone.activate(access.tournament.timezone)
        return view(request, access, **arguments)

    return _restricted(in_tournament_zone, "is_host")


@contextmanager
def refusals_into(form: BaseForm) -> Iterator[None]:
    """Show a feature's refusal on the form, beside its field where there is one."""
    try:
        yield
    except Refusal as refusal:
        on_fields = [fault for fault in refusal.faults if fault.item in form.fields]
        for fault in on_fields:
            form.add_error(fault.item, ValidationError(fault.message, fault.code))
        if not on_fields:
            form.add_error(None, ValidationError(refusal.message, refusal.code))


@contextmanager
def refusals_as_messages(request: HttpRequest) -> Iterator[None]:
    """Show a refusal as a message. For a small form whose view then redirects to the page that it was on."""
    try:
        yield
    except Refusal as refusal:
        messages.error(request, refusal.message, extra_tags=refusal.code)
        keep_values(request)


def posted(request: HttpRequest) -> Any:
    """Data to bind a form to. Unlike `request.POST or None`, it binds an empty submission too."""
    return request.POST if request.method == "POST" else None


def _restricted(view: View, role: str, *, walk_ins: bool = False) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, access: Any, **arguments: Any) -> HttpResponseBase:
        # A host may have tried walking in, and should still be asked to sign in for the console.
        if not request.user.is_authenticated and (role == "is_host" or not access.is_walk_in):
            return sign_in(request)
        if not getattr(access, role):
            raise Forbidden("forbidden", FOR_HOSTS if role == "is_host" else why_not_entered(access))
        if access.is_walk_in and not walk_ins:
            raise Forbidden("needs_account", NEEDS_ACCOUNT)
        return view(request, access, **arguments)

    return tournament_page(guarded)


def reader_zone(request: HttpRequest) -> str:
    return profile_of(request.user).timezone if request.user.is_authenticated else ""


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponseBase:
    """A CSRF_FAILURE_VIEW that sends people back to their form, with what they typed.

    Signing in again outdates the token in every tab that is already open.
    """
    ours = request.resolver_match and request.resolver_match.app_name == "competitions"
    if not (ours and _own_referrer(request) and keep_values(request)):
        return csrf.csrf_failure(request, reason)
    messages.warning(request, "That page was out of date, so nothing was saved. Send it again.")
    return redirect(_own_referrer(request))


def _form_needs_a_sender(request: HttpRequest) -> bool:
    """Whether this is a form that only an account or a walk-in could have been shown."""
    route = request.resolver_match
    for_anyone = route and getattr(route.func, "csrf_exempt", False)
    for_anyone = for_anyone or "before_joining" in request.POST  # the forecast form, as a visitor is shown it
    for_anyone = for_anyone or (route and route.url_name == "live" and "name" in request.POST)
    return bool(request.POST) and not for_anyone


def sign_in(request: HttpRequest) -> HttpResponseBase:
    if request.method != "POST":
        return redirect_to_login(request.get_full_path())
    keep_values(request)
    messages.warning(request, "You had been signed out, so nothing was saved. Sign in, then send it again.")
    return redirect_to_login(_own_referrer(request) or request.get_full_path())


def _own_referrer(request: HttpRequest) -> str:
    """The page that a form was on, if that is this site's."""
    referrer = request.headers.get("Referer", "")
    is_own = url_has_allowed_host_and_scheme(referrer, request.get_host(), request.is_secure())
    return referrer if is_own else ""
