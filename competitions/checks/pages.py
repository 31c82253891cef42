"""What the pages need from a project: apps, middleware, templates and addresses."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.apps import apps
from django.conf import global_settings, settings
from django.core.checks import CheckMessage, Error, Warning, register
from django.core.exceptions import ImproperlyConfigured
from django.shortcuts import resolve_url
from django.template import Engine, TemplateDoesNotExist
from django.template.loader_tags import BlockNode, ExtendsNode
from django.urls import NoReverseMatch, Resolver404, resolve, reverse
from django.utils.module_loading import import_string

from ..core import limits

APPS = (
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
)
MIDDLEWARE = (
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
)
CONTEXT_PROCESSORS = (
    "django.template.context_processors.request",
    "django.contrib.messages.context_processors.messages",
)
BASE = "competitions/base.html"
BLOCKS = ("title", "head", "content")


@register("brierpatch")
def check_apps(**_: Any) -> Iterator[CheckMessage]:
    for name in APPS:
        if not apps.is_installed(name):
            hint = f'Add "{name}" to INSTALLED_APPS.'
            yield Error(f"Brierpatch needs the app {name}.", hint, id="competitions.E010")


@register("brierpatch")
def check_middleware(**_: Any) -> Iterator[CheckMessage]:
    classes = []
    for path in settings.MIDDLEWARE:
        with suppress(ImportError):  # Django reports it
            classes.append(import_string(path))
    for path in MIDDLEWARE:
        wanted = import_string(path)
        if not any(isinstance(each, type) and issubclass(each, wanted) for each in classes):
            hint = f'Add "{path}" to MIDDLEWARE.'
            yield Error(f"Brierpatch needs {wanted.__name__}.", hint, id="competitions.E011")


@register("brierpatch")
def check_templates(**_: Any) -> Iterator[CheckMessage]:
    try:
        engine = Engine.get_default()
        engine.get_template("competitions/page.html")
    except (ImproperlyConfigured, TemplateDoesNotExist):
        hint = 'Give TEMPLATES a DjangoTemplates backend, and set "APP_DIRS": True in the first of them.'
        yield Error("Brierpatch's templates cannot be found.", hint, id="competitions.E012")
        return
    for path in CONTEXT_PROCESSORS:
        if path not in engine.context_processors:
            hint = f'Add "{path}" to the context_processors in TEMPLATES.'
            yield Error(f"Brierpatch needs the context processor {path}.", hint, id="competitions.E013")
    try:
        shown = _shown_blocks(engine, BASE, [])
    except TemplateDoesNotExist as missing:
        hint = f"Correct the name in your {BASE}."
        yield Error(f"{BASE} extends {missing}, which cannot be found.", hint, id="competitions.E014")
        return
    for name in BLOCKS:
        if name not in shown:
            hint = (
                f"Put {{% block {name} %}}{{% endblock %}} in it, inside a block of the template it extends."
            )
            yield Error(f"{BASE} shows no block named {name}.", hint, id="competitions.E015")


@register("brierpatch")
def check_addresses(**_: Any) -> Iterator[CheckMessage]:
    try:
        reverse("competitions:home")
    except NoReverseMatch:
        hint = 'Add path("tournaments/", include("competitions.urls")) to your root urlpatterns.'
        yield Error("Brierpatch's pages have no address.", hint, id="competitions.E016")
    try:
        sign_in = resolve_url(settings.LOGIN_URL)
        if sign_in == global_settings.LOGIN_URL:  # a chosen one may be another server's
            resolve(sign_in)
    except (NoReverseMatch, Resolver404):
        hint = "Set LOGIN_URL to the name or address of your sign-in page."
        yield Warning(f"There is no sign-in page at {settings.LOGIN_URL}.", hint, id="competitions.W010")
        return
    with suppress(Resolver404):
        page = resolve(sign_in)
        if (page.app_name, page.url_name) == ("admin", "login"):
            hint = "Set LOGIN_URL to a page that lets everyone in, such as Django's LoginView."
            yield Warning("The admin's sign-in page lets in only staff.", hint, id="competitions.W012")


@register("brierpatch")
def check_request_size(**_: Any) -> Iterator[CheckMessage]:
    most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if most is not None and most < limits.REQUEST_BYTES:
        hint = (
            f"Raise DATA_UPLOAD_MAX_MEMORY_SIZE to {limits.REQUEST_BYTES}, or leave it at Django's default."
        )
        yield Warning("A long form of forecasts could be refused as too large.", hint, id="competitions.W011")


def _shown_blocks(engine: Engine, name: str, visited: list[Any]) -> set[str]:
    """The names of the blocks that a template shows.

    One that extends another shows a block only if it is, or is inside, one that the other shows.
    """
    template, origin = engine.find_template(name, skip=visited)
    blocks: list[Any] = template.nodelist.get_nodes_by_type(BlockNode)
    extends: list[Any] = template.nodelist.get_nodes_by_type(ExtendsNode)
    parent = extends[0].parent_name.var if extends else None
    if not isinstance(parent, str):  # it extends nothing, or something that only a request can tell
        return set(BLOCKS) if extends else {block.name for block in blocks}
    shown = _shown_blocks(engine, parent, [*visited, origin])
    filled = [block for block in blocks if block.name in shown]
    return shown | {inner.name for block in filled for inner in block.get_nodes_by_type(BlockNode)}
