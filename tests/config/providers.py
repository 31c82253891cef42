"""A real OpenID provider on loopback, and the site pointed at it."""

import json
from contextlib import contextmanager

import pytest
import requests
from django.test import Client
from oidc_provider_mock import run_server_in_thread

from config.settings.environment import openid_providers

ADDRESS = "ada@example.edu"


@contextmanager
def running_provider():
    with run_server_in_thread() as server:
        yield f"http://localhost:{server.server_port}"


@pytest.fixture
def use_provider(settings, monkeypatch):
    def use_provider(url, *others, **fields):
        common = {"name": "The Uni", "url": url, "client_id": "a", "secret": "b"}
        monkeypatch.setenv("OPENID_PROVIDERS", json.dumps([common | each for each in (fields, *others)]))
        settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": openid_providers()}}

    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    return use_provider


@pytest.fixture
def provider(use_provider):
    with running_provider() as url:
        use_provider(url, domains=["example.edu"])
        yield url


def by_provider(url, client=None, query="", slug="the-uni", sub="1", **claims):
    client = client or Client()
    claims = {"email": ADDRESS, "email_verified": True} | claims
    requests.put(f"{url}/users/{sub}", json=claims).raise_for_status()
    asking = client.get(f"/accounts/oidc/{slug}/login/{query}").url
    answer = requests.post(asking, {"sub": sub}, allow_redirects=False)
    client.landed = client.get(answer.headers["Location"], follow=True)
    return client
