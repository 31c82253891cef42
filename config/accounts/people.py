"""The administrators' list of accounts."""

from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth import get_user_model
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from competitions.core.conf import setting
from competitions.core.errors import Forbidden
from competitions.core.http import full_url
from competitions.core.search import matches
from competitions.models import User
from competitions.notifications.mail.trouble import account_mail_trouble, mail_trouble
from competitions.people.access import is_administrator, profile_of
from competitions.people.profiles import set_may_host
from competitions.views.guards import View, account_page
from competitions.views.responses import paged, searched

from .links import reset_path


def administrator_page(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not is_administrator(request.user):
            raise Forbidden("administrators_only", "Only an administrator of this site can open this page.")
        return view(request, **arguments)

    return account_page(guarded)


@require_safe
@administrator_page
def people(request: HttpRequest) -> HttpResponse:
    search = searched(request)
    everyone = get_user_model().objects.select_related("brierpatch_profile").order_by("email", "pk")
    if search:
        page = paged(
            request, [each for each in everyone if matches(search, each.email, profile_of(each).name)]
        )
    else:
        page = paged(request, everyone)
    unreached = account_mail_trouble(page)
    context = {
        "page": page,
        "people": [(person, unreached.get(person.pk)) for person in page],
        "mail_trouble": mail_trouble(),
        "search": search,
        "everyone_may_host": setting("WHO_MAY_HOST") == "everyone",
    }
    return render(request, "account/people.html", context)


@require_POST
@administrator_page
def change_hosting(request: HttpRequest, number: int) -> HttpResponse:
    person, may_host = _person(number), request.POST.get("may_host") == "yes"
    set_may_host(person, may_host, by=request.user)
    messages.success(request, f"{person.email} can {'now' if may_host else 'no longer'} create tournaments.")
    return redirect(f"{reverse('people')}?{request.GET.urlencode()}")


@require_POST
@never_cache
@administrator_page
def issue_reset_link(request: HttpRequest, number: int) -> HttpResponse:
    person = _person(number)
    context = {"person": person, "link": full_url(request, reset_path(person))}
    return render(request, "account/reset_link.html", context)


def _person(number: int) -> User:
    person = get_user_model().objects.filter(pk=number).first()
    if person is None:
        raise Http404("No such account.")
    return person
