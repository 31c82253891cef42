"""The BRIERPATCH dictionary, and the mechanisms and metrics that other packages add."""

import re
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from ipaddress import ip_network
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user_model
from django.core.checks import CheckMessage, Error, Warning, register
from django.core.exceptions import FieldError, ValidationError

from scoring import metrics, registry
from scoring.results import Chain

from ..core.conf import DEFAULTS

Rule = tuple[Callable[[Any], Any], str]  # a test of the value, and what passes it


def _matching(pattern: str) -> Callable[[Any], Any]:
    return lambda value: isinstance(value, str) and re.fullmatch(pattern, value)


def _filters_users(lookups: Any) -> bool:
    try:
        get_user_model()._default_manager.filter(**lookups)
    except (FieldError, TypeError, ValueError, ValidationError):
        return False
    return True


def _lists_networks(value: Any) -> bool:
    try:
        return isinstance(value, list | tuple) and all(map(ip_network, value))
    except ValueError:
        return False


def _may_delete_accounts(value: Any) -> bool:
    """Whether this is a valid DELETE_ACCOUNTS.

    The last administrator must stay, so a user model that has any must let them be counted.
    """
    if value is True and hasattr(get_user_model(), "is_superuser"):
        return _filters_users({"is_superuser": True, "is_active": True})
    return isinstance(value, bool)


QUEUE: Rule = (lambda value: value is None or _matching(r".+")(value), "a queue's name, or None")
SECONDS: Rule = (lambda value: type(value) in (int, float) and value > 0, "a number of seconds above 0")

RULES: dict[str, Rule] = {
    "SITE_NAME": (_matching(r".+"), "a name"),
    "SITE_URL": (
        _matching(r"(https?://[^/@?#\s]+)?"),
        'a scheme and host alone, such as "https://example.org"',
    ),
    "ROOM_COMMAND": (_matching(r".*"), "a command, on one line"),
    "WHO_MAY_HOST": (_matching("administrators|everyone"), '"administrators" or "everyone"'),
    "DEVICE": (_matching(r"(?i)auto|cpu|cuda(:\d+)?"), '"auto", "cpu", "cuda" or "cuda:N"'),
    "SEND_MAIL": (lambda value: isinstance(value, bool), "True or False"),
    "NOTICE_USERS": (_filters_users, 'lookups that your user model has, such as {"is_active": True}'),
    "VERIFIED_USERS": (
        lambda value: value is None or _filters_users(value),
        'lookups that your user model has, such as {"email_confirmed": True}, or None',
    ),
    "WEBHOOK_NETWORKS": (_lists_networks, 'a list of networks, such as ["10.1.0.0/16"]'),
    "DELETE_ACCOUNTS": (_may_delete_accounts, "False, or True if is_superuser and is_active are fields"),
    "DATA_STORAGE": (
        lambda value: (
            _matching(r"(s3://[^/\s]+.*)?")(value)
            or (isinstance(value, str | Path) and Path(value).is_absolute())
        ),
        'the whole path of a private folder, or a place such as "s3://bucket/prefix"',
    ),
    "DATA_FILE_MEGABYTES": (lambda value: type(value) is int and value > 0, "a whole number above 0"),
    "SCORING_QUEUE": QUEUE,
    "BACKGROUND_QUEUE": QUEUE,
    "LEASE_SECONDS": SECONDS,
    "RUN_SECONDS": SECONDS,
    "RETRY_SECONDS": SECONDS,
    "API_RATE": (_matching(r"\d+/[smhd][a-z]*"), 'a count for a sec, min, hour or day, such as "1200/min"'),
    "BEACON_URL": (_matching(r"(https?://\S+)?"), 'an http or https address, or "" to fetch nothing'),
    "BEACON_CHAIN": (
        lambda value: value is None or isinstance(value, Chain),
        "a scoring.results.Chain, or None",
    ),
}


@register("brierpatch")
def check_options(**_: Any) -> Iterator[CheckMessage]:
    given = getattr(settings, "BRIERPATCH", {})
    if not isinstance(given, Mapping):
        hint = 'Write it as BRIERPATCH = {"SITE_NAME": "…"}.'
        yield Error("BRIERPATCH is not a dictionary.", hint, id="competitions.E001")
        return
    for key, value in given.items():
        if key not in DEFAULTS:
            close = get_close_matches(str(key).upper(), DEFAULTS, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(DEFAULTS)}."
            yield Error(f"BRIERPATCH has no key {key!r}.", hint, id="competitions.E002")
        elif key in RULES and not RULES[key][0](value):
            message = f"BRIERPATCH[{key!r}] cannot be {value!r}."
            yield Error(message, f"Give {RULES[key][1]}.", id="competitions.E003")


@register("brierpatch")
def check_stray_options(**_: Any) -> Iterator[CheckMessage]:
    for key in DEFAULTS:
        if hasattr(settings, f"BRIERPATCH_{key}"):
            hint = f"Move it to BRIERPATCH[{key!r}]."
            yield Warning(f"The setting BRIERPATCH_{key} does nothing.", hint, id="competitions.W001")


# Only for deployment, because `serve` fills the address in once it knows its port.
@register("brierpatch", deploy=True)
def check_mail_links(**_: Any) -> Iterator[CheckMessage]:
    given = getattr(settings, "BRIERPATCH", {})
    if isinstance(given, Mapping) and given.get("SEND_MAIL") and not given.get("SITE_URL"):
        hint = "Set SITE_URL to the site's scheme and host."
        yield Warning(
            "No notice can be sent, because its links need an address.", hint, id="competitions.W002"
        )


@register("brierpatch")
def check_mechanisms_and_metrics(**_: Any) -> Iterator[CheckMessage]:
    for noun, load, group in (
        ("mechanism", registry.mechanisms, registry.ENTRY_POINTS),
        ("metric", metrics.all_metrics, metrics.ENTRY_POINTS),
    ):
        try:
            load()
        except Exception as error:  # another package's code can raise anything
            hint = f"Mend or uninstall the package that adds it to the entry points {group}."
            yield Error(f"A {noun} could not be loaded: {error!r}", hint, id="competitions.E004")
