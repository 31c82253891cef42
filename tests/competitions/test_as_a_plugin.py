"""What other projects do differently. tests/packaging has a whole project; these are the quick cases."""

import re
from importlib.metadata import EntryPoint

import pytest
from django.conf import global_settings
from django.contrib.auth.models import Permission
from django.urls import URLResolver

from competitions import urls
from competitions.formats.questions.resolutions import annul_question
from competitions.formats.questions.writing import create_question
from competitions.tournaments.settings import update_tournament
from scoring import registry
from scoring.kinds import Choice
from tests import publishing
from tests.factories import (
    board_rows,
    client_for,
    host_of,
    make_entrant,
    make_tournament,
    make_user,
    played_tournament,
    refused,
    resolve_all,
    work,
)
from tests.packaging.installing import HERE, ROOT
from tests.pages import figures_in, form_values, notices, says, submit, text_of


def test_a_permission_grants_the_right_to_host(db):
    with refused("may_not_host"):
        make_tournament(host=make_user())
    permitted = make_user()
    permitted.user_permissions.add(Permission.objects.get(codename="add_tournament"))
    assert host_of(make_tournament(host=permitted)) == permitted


def test_a_page_of_wide_questions_can_be_saved_at_djangos_default_field_limit(db, settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FIELDS = global_settings.DATA_UPLOAD_MAX_NUMBER_FIELDS
    tournament, wide = make_tournament(), Choice(tuple(f"Option {n}" for n in range(50)))
    for number in range(20):  # 1,040 fields
        create_question(tournament, host=host_of(tournament), title=f"Which {number}?", shape=wide)
    client = client_for(make_entrant(tournament).user)
    assert len(form_values(client.get("/t/cup/forecast/"))) > 950
    saved = submit(client, "/t/cup/forecast/", {"forecast-1-0": "100", "continue": ""})
    assert figures_in(notices(saved, "status")) == {"1"} and "Which 19?" in text_of(saved)


def test_no_view_runs_inside_atomic_requests():
    def views(patterns):
        for each in patterns:
            yield from views(each.url_patterns) if isinstance(each, URLResolver) else [each]

    found = {
        each.name: getattr(each.callback, "_non_atomic_requests", ()) for each in views(urls.urlpatterns)
    }
    assert len(found) > 80
    assert [name for name, databases in found.items() if "default" not in databases] == []


def test_stylesheets_leave_the_rest_of_a_projects_page_alone():
    sheets = set((ROOT / "competitions/static/competitions").glob("*.css"))
    for sheet in (each for each in sheets if each.name != "site.css"):  # which only our own base loads
        text, depth = re.sub(r"/\*.*?\*/", "", sheet.read_text(), flags=re.DOTALL), 0
        for before, brace in re.findall(r"([^{}]*)([{}])", text):
            assert depth or before.strip().startswith((".brierpatch", "@keyframes brierpatch-")), (
                sheet.name,
                before,
            )
            depth += 1 if brace == "{" else -1


@pytest.fixture
def install_sample(monkeypatch):
    def install(present):
        entries = [EntryPoint("capped", "brierpatch_capped:MECHANISM", registry.ENTRY_POINTS)] * present
        monkeypatch.setattr(registry, "entry_points", lambda group: entries)
        registry._load.cache_clear()  # as a restart would

    monkeypatch.syspath_prepend(HERE / "sample_mechanism")
    yield install
    install(False)


@pytest.mark.parametrize("scored_first", [False, True])
def test_a_tournament_outlives_a_mechanism_that_was_not_its_official_one(db, install_sample, scored_first):
    install_sample(True)
    tournament, questions, _ = played_tournament()
    if scored_first:
        resolve_all(questions)
        assert board_rows(tournament, mechanism="capped")[0][0] == "Ada"
    install_sample(False)
    if not scored_first:
        update_tournament(tournament, host=host_of(tournament), options={"min_coverage": 0.25})
        resolve_all(questions)
    work()
    assert publishing.publish(tournament).version == 1
    for page in ("leaderboard/", "leaderboard/1/", "leaderboard.csv", "result/", "rules/", "host/settings/"):
        assert client_for(host_of(tournament)).get(f"/t/cup/{page}").status_code == 200, page


def test_a_board_says_that_it_was_scored_before_a_mechanism_came(db, install_sample):
    tournament, questions, _ = played_tournament()
    resolve_all(questions[:3])
    install_sample(True)
    path = "/t/cup/leaderboard/?mechanism=capped"
    assert "stand-in" in says(client_for().get(path))
    annul_question(questions[0], host=host_of(tournament), reason="Unclear.")
    assert board_rows(tournament, mechanism="capped")[-1] == ("Di", 4, pytest.approx((0.5 + 0.49) / 2))
    assert "stand-in" not in says(client_for().get(path))
