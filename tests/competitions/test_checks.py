import re
import subprocess
import sys
from importlib.metadata import EntryPoint

import celery
import pytest
from celery import _state
from django import urls
from django.conf import global_settings
from django.contrib.auth.views import LoginView
from django.core.checks import run_checks
from django.core.management import get_commands
from django.db import connection, connections
from django.test import override_settings

from competitions.checks import options, pages, workers
from competitions.core import storage
from competitions.core.conf import DEFAULTS
from scoring import metrics, registry
from tests.system.site import ROOT

urlpatterns = []  # a project that has not included ours
MANUAL = "".join((ROOT / "docs" / page).read_text() for page in ("plugin.md", "settings.md"))


class AdminAlone:
    urlpatterns = [
        urls.path("admin/", urls.include(([urls.path("login/", LoginView.as_view(), name="login")], "admin")))
    ]


def found(**arguments):
    """{id: message and hint}"""
    messages = run_checks(tags=["brierpatch"], **arguments)
    assert all(message.hint for message in messages)
    return {message.id.removeprefix("competitions."): f"{message.msg} {message.hint}" for message in messages}


def only(check_id, **arguments):
    problems = found(**arguments)
    assert list(problems) == [check_id]
    return problems[check_id]


@pytest.fixture(autouse=True)
def site_celery_app_is_current(monkeypatch):
    monkeypatch.setattr(_state._tls, "current_app", None)  # whatever app an earlier test made


def test_the_standalone_site_and_the_defaults_pass(settings):
    assert found(include_deployment_checks=True) == {}
    settings.BRIERPATCH = DEFAULTS
    assert found() == {}
    del settings.BRIERPATCH
    assert found() == {}


def test_data_files_are_never_kept_where_a_web_server_looks(settings, tmp_path):
    settings.BRIERPATCH, settings.BASE_DIR, settings.MEDIA_ROOT = {}, tmp_path, tmp_path / "media"
    assert found() == {} and storage.folder() == tmp_path / "brierpatch-data"
    settings.BRIERPATCH = {"DATA_STORAGE": tmp_path / "media" / "data"}
    assert "anyone" in only("E031")
    settings.BRIERPATCH = {"DATA_STORAGE": "data"}
    assert "whole path" in only("E003")


def test_every_key_has_a_rule_and_is_in_the_manual():
    assert options.RULES.keys() == DEFAULTS.keys()
    assert [key for key in DEFAULTS if f"\n| `{key}` |" not in MANUAL] == ["BEACON_CHAIN"]  # for tests


@pytest.mark.parametrize(
    ("given", "check_id", "says"),
    [
        (["SITE_NAME"], "E001", "not a dictionary"),
        ({"SITENAME": "Club"}, "E002", "Did you mean SITE_NAME?"),
        ({"who_may_host": "everyone"}, "E002", "Did you mean WHO_MAY_HOST?"),
        ({7: 7}, "E002", "The keys are SITE_NAME, "),
        ({"WHO_MAY_HOST": "anyone"}, "E003", '"administrators" or "everyone"'),
        ({"SITE_URL": "https://example.org/tournaments/"}, "E003", "scheme and host alone"),
        ({"SEND_MAIL": None}, "E003", "True or False"),
        ({"DELETE_ACCOUNTS": "no"}, "E003", "False, or True"),
        ({"DEVICE": "gpu"}, "E003", '"cuda"'),
        ({"API_RATE": "100 a minute"}, "E003", "1200/min"),
        ({"LEASE_SECONDS": 0}, "E003", "above 0"),
        ({"RUN_SECONDS": "60"}, "E003", "above 0"),
        ({"SCORING_QUEUE": ""}, "E003", "or None"),
        ({"NOTICE_USERS": {"confirmed": True}}, "E003", "your user model"),
        ({"NOTICE_USERS": None}, "E003", "your user model"),
        ({"BEACON_URL": "file:///beacon"}, "E003", "http or https"),
        ({"BEACON_CHAIN": "quicknet"}, "E003", "Chain"),
    ],
)
def test_a_wrong_option_is_named_with_its_fix(settings, given, check_id, says):
    settings.BRIERPATCH = given
    assert says in only(check_id, include_deployment_checks=True)


@pytest.mark.parametrize(
    ("name", "value", "check_id", "says"),
    [
        ("BRIERPATCH_DEVICE", "cpu", "W001", "BRIERPATCH['DEVICE']"),
        ("BRIERPATCH", {"SEND_MAIL": True}, "W002", "SITE_URL"),
        ("USE_TZ", False, "E020", "USE_TZ = True"),
        ("LOGIN_URL", "sign-inn", "W010", "LOGIN_URL"),
        ("DATA_UPLOAD_MAX_MEMORY_SIZE", 100_000, "W011", "2097152"),
        ("TEMPLATES", [], "E012", "DjangoTemplates"),
    ],
)
def test_a_wrong_setting_is_named_with_its_fix(settings, name, value, check_id, says):
    setattr(settings, name, value)
    assert says in only(check_id, include_deployment_checks=True)


@pytest.mark.parametrize("app", ["django.contrib.humanize", "django_htmx"])
def test_a_missing_app_is_named(settings, app):
    settings.INSTALLED_APPS = [name for name in settings.INSTALLED_APPS if name != app]
    assert f'Add "{app}" to INSTALLED_APPS' in only("E010")


def test_a_missing_knox_is_named_before_the_models_fail_to_load():
    code = (
        "import django.conf; django.conf.settings.configure(INSTALLED_APPS=['competitions']); django.setup()"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.stderr.endswith('Add "knox" to INSTALLED_APPS.\n')


@pytest.mark.parametrize("path", pages.MIDDLEWARE)
def test_missing_middleware_is_named(settings, path):
    settings.MIDDLEWARE = [each for each in settings.MIDDLEWARE if each != path]
    assert f'Add "{path}" to MIDDLEWARE' in only("E011")


@pytest.mark.parametrize("path", pages.CONTEXT_PROCESSORS)
def test_a_missing_context_processor_is_named(settings, path):
    others = [each for each in pages.CONTEXT_PROCESSORS if each != path]
    settings.TEMPLATES = [settings.TEMPLATES[0] | {"OPTIONS": {"context_processors": others}}]
    assert path in only("E013")


@pytest.mark.parametrize(
    ("base", "expected"),
    [
        ("{% extends 'site.html' %}{% block styles %}{% block head %}{% endblock %}{% endblock %}", {}),
        ("{% extends 'competitions/base.html' %}", {}),
        ("{% extends layout %}", {}),
        ("{% extends 'site.html' %}", {"E015": "{% block head %}"}),
        ("{% extends 'site.html' %}{% block head %}{% endblock %}", {"E015": "{% block head %}"}),
        ("{% block title %}{% endblock %}{% block head %}{% endblock %}", {"E015": "{% block content %}"}),
        ("{% extends 'sight.html' %}", {"E014": "sight.html"}),
    ],
)
def test_a_base_template_must_show_each_block(settings, tmp_path, base, expected):
    (tmp_path / "competitions").mkdir()
    (tmp_path / "competitions/base.html").write_text(base)
    blocks = "".join(f"{{% block {name} %}}{{% endblock %}}" for name in ("title", "styles", "content"))
    (tmp_path / "site.html").write_text(blocks)
    settings.TEMPLATES = [settings.TEMPLATES[0] | {"DIRS": [tmp_path, *settings.TEMPLATES[0]["DIRS"]]}]
    problems = found()
    assert problems.keys() == expected.keys()
    assert all(says in problems[check_id] for check_id, says in expected.items())


def test_missing_addresses_are_named(settings):
    settings.ROOT_URLCONF, settings.LOGIN_URL = __name__, "/on/another/server/"
    assert 'include("competitions.urls")' in only("E016")
    settings.LOGIN_URL = global_settings.LOGIN_URL
    assert "no sign-in page at /accounts/login/" in found()["W010"]


@pytest.mark.parametrize(
    ("vendor", "given", "expected"),
    [
        ("sqlite", {}, ["E021", "W020"]),
        ("sqlite", {"transaction_mode": "immediate", "init_command": "PRAGMA journal_mode = WAL;"}, []),
        ("postgresql", {"isolation_level": 3}, ["E023"]),
        ("postgresql", {}, []),
        ("mysql", {}, ["E022"]),
    ],
)
def test_a_database_that_cannot_keep_deadlines_is_refused(monkeypatch, vendor, given, expected):
    monkeypatch.setattr(connection, "vendor", vendor)
    monkeypatch.setitem(connection.settings_dict, "OPTIONS", given)
    assert [message.id[-4:] for message in workers.check_database()] == expected


def test_a_celery_app_that_other_threads_would_not_use_is_named():
    celery.Celery("second", broker="memory://", fixups=[])
    assert "app.set_default()" in only("W021")


def test_a_project_with_no_celery_app_is_told(monkeypatch):
    monkeypatch.setattr(_state, "default_app", None)
    assert "celery.py" in only("W022")


@pytest.fixture
def league(tmp_path, monkeypatch, request):
    """Another app with a `score` command."""
    (tmp_path / "league/management/commands").mkdir(parents=True)
    (tmp_path / "league/management/commands/score.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    request.addfinalizer(get_commands.cache_clear)


def test_a_command_that_ours_would_hide_is_named(settings, league):
    installed = settings.INSTALLED_APPS
    settings.INSTALLED_APPS = [*installed, "league"]
    assert 'Put "competitions" after "league"' in only("W023")
    settings.INSTALLED_APPS = ["league", *installed]
    assert found() == {}


@pytest.fixture
def broken_mechanism(monkeypatch, request):
    broken = EntryPoint("broken", "no_such_module:MECHANISM", registry.ENTRY_POINTS)
    monkeypatch.setattr(registry, "entry_points", lambda group: [broken])
    registry._load.cache_clear()
    request.addfinalizer(registry._load.cache_clear)


def test_a_mechanism_that_cannot_be_loaded_is_named(broken_mechanism):
    assert "no_such_module" in only("E004")


def test_the_manual_lists_the_checks_that_a_broken_project_fails(
    settings, monkeypatch, league, broken_mechanism
):
    def with_base(text):
        loaders = [
            (
                "django.template.loaders.locmem.Loader",
                {"competitions/base.html": text, "competitions/page.html": ""},
            )
        ]
        return [{"BACKEND": settings.TEMPLATES[0]["BACKEND"], "OPTIONS": {"loaders": loaders}}]

    failed = set()
    monkeypatch.setitem(sys.modules, "storages", None)  # as if it were not installed
    for faults in [
        {"BRIERPATCH": [], "BRIERPATCH_DEVICE": "cpu", "USE_TZ": False, "DATA_UPLOAD_MAX_MEMORY_SIZE": 1},
        {"BRIERPATCH": {"SITENAME": "", "DEVICE": "", "SEND_MAIL": True}},
        {"BRIERPATCH": {"DATA_STORAGE": "/srv/media/data"}, "MEDIA_ROOT": "/srv/media"},
        {"BRIERPATCH": {"DATA_STORAGE": "s3://bucket"}},
        {"ROOT_URLCONF": AdminAlone, "LOGIN_URL": "admin:login"},
        {"ROOT_URLCONF": __name__, "MIDDLEWARE": [], "TEMPLATES": []},
        {"INSTALLED_APPS": [each for each in [*settings.INSTALLED_APPS, "league"] if each != "django_htmx"]},
        {"TEMPLATES": with_base("")},
        {"TEMPLATES": with_base("{% extends 'sight.html' %}")},
    ]:
        with override_settings(**faults):
            failed |= found(include_deployment_checks=True).keys()
    celery.Celery("second", broker="memory://", fixups=[])
    failed |= found().keys()
    monkeypatch.setattr(_state._tls, "current_app", None)
    monkeypatch.setattr(_state, "default_app", None)
    monkeypatch.setitem(connection.settings_dict, "OPTIONS", {"isolation_level": 3})
    for vendor in "sqlite", "postgresql", "mysql":
        monkeypatch.setattr(connections["default"], "vendor", vendor)
        failed |= found().keys()
    assert failed == set(re.findall(r"`([EW]\d{3})`", MANUAL))


def test_a_metric_that_cannot_be_loaded_is_reported(monkeypatch):
    broken = EntryPoint("broken", "no_such_module:METRIC", metrics.ENTRY_POINTS)
    monkeypatch.setattr(metrics, "entry_points", lambda group: [broken])
    monkeypatch.setattr(metrics, "_load", metrics._load.__wrapped__)
    assert "E004" in found()
