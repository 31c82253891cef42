import json
import re
import subprocess
import sys

from django.core.management import call_command
from django.urls import include, path, reverse
from rest_framework.views import APIView

from competitions.api.schema import openapi_schema
from competitions.api.urls import ROUTES

from .calls import ROOT


class Foreign(APIView):
    def get(self, request): ...


urlpatterns = [path("theirs/", Foreign.as_view()), path("games/", include("competitions.urls"))]

# DRF reads its settings as it is imported, so another project's need a process of their own.
OTHER_PROJECT = """
import json, django, tests.settings as settings
settings.REST_FRAMEWORK = {
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAdminUser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.AdminRenderer"],
    "DEFAULT_VERSIONING_CLASS": "rest_framework.versioning.NamespaceVersioning",
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.CursorPagination",
    "PAGE_SIZE": 3,
}
settings.SPECTACULAR_SETTINGS = {"TITLE": "Theirs", "SERVERS": [{"url": "https://example.org"}]}
django.setup()
from django.test import Client
client = Client(SERVER_NAME="localhost")
print(json.dumps([client.get(f"/api/v1/{path}").json() for path in ("schema/", "me/")]))
"""


def test_the_schema_is_valid_has_no_warnings_and_covers_every_route(visitor, tmp_path):
    written = tmp_path / "schema.json"
    call_command("spectacular", validate=True, fail_on_warn=True, format="openapi-json", file=written)
    served = visitor.get("schema/")
    assert served == json.loads(written.read_text())
    assert set(served["paths"]) == {ROOT + re.sub(r"<\w+:(\w+)>", r"{\1}", route) for route, *_ in ROUTES}
    operations = [operation for methods in served["paths"].values() for operation in methods.values()]
    assert len({operation["operationId"] for operation in operations}) == len(operations)
    assert all(operation["description"] and operation["x-who"] for operation in operations)


def test_under_a_prefix_it_describes_only_our_routes(client, settings, db):
    settings.ROOT_URLCONF = __name__
    paths = client.get(client.get("/games/api/v1/").json()["schema"]).json()["paths"]
    assert len(paths) == len(ROUTES)
    assert all(path.startswith("/games/api/v1/") for path in paths)
    assert client.get("/games/api/v1/nothing/").json()["code"] == "not_found"


def test_a_project_with_other_rest_settings_gets_the_same_api(monkeypatch):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")
    done = subprocess.run([sys.executable, "-c", OTHER_PROJECT], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    schema, error = json.loads(done.stdout)
    assert (schema, error["code"]) == (openapi_schema(), "not_authenticated")


def test_the_reference_shows_every_operation_and_loads_nothing_remote(live_server, new_page):
    page, requested = new_page(viewport={"width": 375, "height": 700}), []
    page.on("request", lambda request: requested.append(request.url))
    response = page.goto(live_server.url + reverse("competitions:api_reference"))
    assert "default-src 'none'" in response.headers["content-security-policy"]
    assert page.locator("details").count() == sum(map(len, openapi_schema()["paths"].values()))

    page.locator("#submit_forecasts summary").press("Enter")
    shown = page.locator("#submit_forecasts").inner_text()
    assert all(word in shown for word in ("forecasts/batch/", "Idempotency-Key", "forecasts[].probability"))
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert all(url.startswith(live_server.url) for url in requested)
