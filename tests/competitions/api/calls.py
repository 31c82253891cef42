import json

from django.test import Client

from competitions.people.access import bot_of
from competitions.people.tokens import create_token

ROOT = "/api/v1/"
T = "tournaments/cup/"


class Caller:
    """Calls the API with a token of the user's, or as a visitor."""

    def __init__(self, user=None, token=""):
        self.token = create_token(user, "tests", bot=bot_of(user)) if user else token
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        self.client = Client(enforce_csrf_checks=True, headers=headers)

    def send(self, method, path, body=None, **options):
        """A `body` that is not bytes is sent as JSON."""
        data = b"" if body is None else body if isinstance(body, bytes) else json.dumps(body)
        options.setdefault("content_type", "application/json")
        return self.client.generic(method, ROOT + path, data, **options)

    def ok(self, method, path, body=None, **options):
        response = self.send(method, path, body, **options)
        assert response.status_code in range(200, 300), response.content
        return response.json() if response.content else None

    def get(self, path):
        return self.ok("GET", path)

    def listed(self, path, field):
        return [row[field] for row in self.get(path)["results"]]

    def refused(self, method, path, body=None, **options):
        return refusal(self.send(method, path, body, **options))


def refusal(response):
    """(status, code, *items) of an error, which must have the one shape."""
    assert response["Content-Type"] == "application/json"
    error = response.json()
    assert error.keys() == {"code", "message", "faults"}, error
    assert error["message"]
    assert all(fault.keys() == {"item", "code", "message"} for fault in error["faults"])
    return response.status_code, error["code"], *(fault["item"] for fault in error["faults"])
