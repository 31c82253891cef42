"""One default mechanism in every door, and what an upgrade does to the rules that were stored before it."""

from datetime import timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from competitions.models import Tournament
from competitions.tournaments.copies import copy_notes, copy_tournament
from competitions.tournaments.settings import rules_locked
from tests.competitions.api.calls import Caller
from tests.competitions.formats.submissions.worlds import make_test_set, send
from tests.factories import (
    board_rows,
    body_of,
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    resolve,
)

pytestmark = pytest.mark.django_db

MIGRATION = "competitions.migrations.0016_guarded_blend"
EDITOR = SimpleNamespace(connection=connection)


@pytest.mark.parametrize(("format", "mechanism"), [("questions", "blend"), ("test_set", "standard")])
def test_the_api_needs_no_mechanism(format, mechanism):
    body = {"slug": "cup", "title": "Cup", "format": format, "closes_at": in_days(3).isoformat()}
    made = Caller(make_user(may_host=True)).ok("POST", "tournaments/", body)
    assert (made["mechanism"], made["options"]["least_weight"]) == (mechanism, "auto")


def test_an_upgrade_moves_only_unlocked_rules_from_the_old_default(set_clock):
    def old(slug, make=make_tournament, least_weight=0.25, checkpoints=1):
        options = {"least_weight": least_weight, "checkpoints": checkpoints}
        return make(slug, mechanism="blend", closes_at=in_days(10), options=options)

    unlocked, _ = old("unlocked"), old("chosen", least_weight=0.4)
    make_question(unlocked)
    resolve(make_question(old("resolved")), "yes")
    make_question(old("closed"), closes_at=in_days(1))
    make_question(old("begun", checkpoints=10))
    make_question(old("not-begun", checkpoints=2))
    send(make_entrant(old("submitted", make_test_set)), 0.5, 0.5, 0.5, 0.5)
    before_blend = make_tournament("before-blend")
    resolve(make_question(before_blend), "yes")
    Tournament.objects.filter(slug="before-blend").update(options={"k": 0.05})
    set_clock(timezone.now() + timedelta(days=2))

    import_module(MIGRATION).move_to_auto(apps, EDITOR)

    found = {each.slug: each.options["least_weight"] for each in Tournament.objects.all()}
    locked = {each.slug for each in Tournament.objects.all() if rules_locked(each)}
    assert found == dict.fromkeys(locked, 0.25) | {"unlocked": "auto", "not-begun": "auto", "chosen": 0.4}
    assert set(Tournament.objects.filter(amendments__version=2).values_list("slug", flat=True)) == {
        "unlocked",
        "not-begun",
    }
    assert "<del>0.25</del><br><ins>auto</ins>" in body_of(client_for().get("/t/unlocked/rules/"))


def test_an_upgrade_scores_a_running_season_again(set_clock):
    season = make_tournament(closes_at=in_days(10), options={"checkpoints": 10})
    forecast(make_entrant(season), question := make_question(season), 0.8)
    set_clock(in_days(2))
    resolve(question, "yes")
    rows, boards = board_rows(season), season.boards.count()
    import_module(MIGRATION).score_seasons_again(apps, EDITOR)
    assert board_rows(season) == rows and season.boards.count() == 2 * boards


@pytest.mark.parametrize(("least_weight", "copied"), [(0.25, "auto"), (0.4, 0.4)])
def test_a_copy_does_not_carry_the_old_default_on_and_says_so(least_weight, copied):
    old = make_tournament(mechanism="blend", options={"least_weight": least_weight})
    new = copy_tournament(old, host=host_of(old), slug="next", title="Next", closes_at=in_days(9))
    assert new.options["least_weight"] == copied
    assert len(copy_notes(old, new, as_drafts=False)) == (copied == "auto")
