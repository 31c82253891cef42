from typing import Any

from django.core.paginator import Page, Paginator
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from ..core.http import PAGE_SIZE
from ..core.kept_values import refilled
from ..formats.base import pages_of
from ..people.access import Access


def show(request: HttpRequest, access: Access, template: str, **context: Any) -> HttpResponse:
    """A page inside a tournament, in its format's own version if there is one."""
    context |= {name: refilled(request, each) for name, each in context.items() if isinstance(each, BaseForm)}
    context |= {"access": access, "tournament": access.tournament}
    return render(request, pages_of(access.tournament).templates(template), context)


def back_to(request: HttpRequest, route: str, *arguments: object) -> HttpResponse:
    """A redirect that keeps the page and the search of the list that the host came from."""
    kept = {name: request.GET[name] for name in ("q", "page") if request.GET.get(name)}
    return redirect(reverse(f"competitions:{route}", args=arguments, query=kept))


def paged(request: HttpRequest, items: Any, size: int = PAGE_SIZE) -> Page[Any]:
    return Paginator(items, size).get_page(request.GET.get("page"))


def searched(request: HttpRequest) -> str:
    return request.GET.get("q", "").replace("\0", "").strip()[:200]


def typed(request: HttpRequest, name: str) -> str:
    """A posted text that needs no form of its own."""
    return request.POST.get(name, "").replace("\0", "").strip()
