import json
import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured
from django.utils.text import slugify


class Env(environ.Env):
    def get_value(self, var: str, cast: Any = None, *arguments: Any, **options: Any) -> Any:
        """Text is taken as it is. django-environ reads a secret that starts with $ as another variable."""
        if cast is str and var in os.environ:
            return os.environ[var]
        return super().get_value(var, cast, *arguments, **options)


env = Env()


def server_url(name: str) -> str:
    """Its password may be written as it is. An error never quotes it."""
    url = env.str(name, "")
    if not url or url.startswith("sqlite"):
        return url
    # The password ends at the last @, unless that is among the options.
    if login := re.match(r"[\w+.-]+://([^/:]*:(?:(?!\?\w+=).)*)@", url):
        url = url[: login.start(1)] + quote(login[1], safe=":%") + url[login.end(1) :]
    host = r"(\[[^]]+\]|[^:/?#@,]*)(:\d*)?"
    if not re.match(rf"[\w+.-]+://([^/?#]*@)?{host}(,{host})*([/?]|$)", url):
        raise ImproperlyConfigured(f"{name} cannot be read. Its form is scheme://user:password@host:port.")
    return url


def openid_providers() -> list[dict[str, Any]]:
    """As allauth's apps. An error never quotes the variable, which holds secrets."""
    try:
        given = json.loads(env.str("OPENID_PROVIDERS", "") or "[]")
        providers = [_openid_provider(number, **each) for number, each in enumerate(given, start=1)]
    except (AttributeError, TypeError, ValueError):
        raise ImproperlyConfigured(
            'OPENID_PROVIDERS cannot be read. Its form is [{"name": "…", "url": "…", "client_id": "…", '
            '"secret": "…"}]. A provider may also have a list of "domains", and nothing else.'
        ) from None
    if len({each["provider_id"] for each in providers}) < len(providers):
        raise ImproperlyConfigured("Two of OPENID_PROVIDERS have the same name, or nearly. Rename one.")
    return providers


def _openid_provider(
    number: int, *, name: str, url: str, client_id: str, secret: str, domains: Any = None
) -> dict[str, Any]:
    return {
        "provider_id": slugify(name) or f"provider-{number}",
        "name": name,
        "client_id": client_id,
        "secret": secret,
        "settings": {
            "server_url": url.rstrip("/"),
            "oauth_pkce_enabled": True,
            "verified_email": list.copy(domains or []),  # which refuses a bare string
        },
    }


SITE = __package__.rpartition(".")[0]  # `config` in a checkout, `brierpatch_site` when installed
ROOT = Path(__file__).resolve().parents[2]
IN_CHECKOUT = SITE == "config"

_default_home = ROOT / "var" if IN_CHECKOUT else platformdirs.user_data_path("brierpatch")
HOME = Path(env.str("BRIERPATCH_HOME", "") or _default_home).resolve()

SQLITE_FILE, KEY_FILE = "brierpatch.sqlite3", "secret_key"

SITE_URL = env.str("SITE_URL", "").rstrip("/")
if SITE_URL and not re.fullmatch(r"https?://[^/@?#\s]+", SITE_URL):
    raise ImproperlyConfigured("SITE_URL takes a scheme and a host, such as https://forecast.example.org.")
REDIS_URL = server_url("REDIS_URL")
EMAIL_URL = server_url("EMAIL_URL")
DATABASE_URL = server_url("DATABASE_URL")
OPENID_PROVIDERS = openid_providers()


def make_home() -> None:
    HOME.mkdir(mode=0o700, parents=True, exist_ok=True)


def stored_secret_key() -> str:
    path = HOME / KEY_FILE
    if not path.exists():
        make_home()
        # Linked into place whole, so that processes starting together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=HOME) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text()
