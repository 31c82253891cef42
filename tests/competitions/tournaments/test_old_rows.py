"""Rows as earlier releases stored them, and what the migrations make of them."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from competitions.models import AuditEntry, Run, Tournament
from tests.factories import make_tournament, make_user

pytestmark = pytest.mark.django_db

migration = import_module("competitions.migrations.0019_old_rows_as_new")
EDITOR = SimpleNamespace(connection=connection)


def test_a_reopening_in_the_log_marks_its_tournament():
    make_tournament("other")
    make_tournament().audit_log.create(action="reopen")
    migration.note_reopenings(apps, EDITOR)
    assert Tournament.objects.get(reopened=True).slug == "cup"


def test_an_approval_after_an_exclusion_becomes_a_reinstatement():
    cup, other = make_tournament(), make_tournament("other")
    for tournament, action, number in [
        (cup, "approve", 1),
        (cup, "remove", 1),
        (cup, "approve", 2),
        (other, "approve", 1),
    ]:
        tournament.audit_log.create(action=f"{action} entrant", subject=f"entrant {number}")
    again = cup.audit_log.create(action="approve entrant", subject="entrant 1")
    migration.name_reinstatements(apps, EDITOR)
    assert list(AuditEntry.objects.filter(action="reinstate entrant")) == [again]


@pytest.mark.parametrize(("entrants", "kept"), [(9, None), (10, 0.5)])
def test_a_comparison_keeps_its_rank_correlation_only_among_enough_entrants(entrants, kept):
    Run.objects.create(kind=Run.Kind.EXPERIMENT)
    run = Run.objects.create(
        kind=Run.Kind.EXPERIMENT, result={"entrants": entrants, "results": [{"spearman": 0.5}]}
    )
    migration.drop_noisy_correlations(apps, EDITOR)
    run.refresh_from_db()
    assert run.result["results"] == [{"spearman": kept}]


def test_a_runs_label_becomes_its_user():
    ada = make_user()
    Run.objects.create(kind=Run.Kind.IMPORT, arguments={"by": f"user {ada.pk}", "uploads": []})
    for label in f"user {ada.pk}", f"user {ada.pk + 1}", None:
        Run.objects.create(kind=Run.Kind.MAIL, arguments={"account": label})
    import_module("competitions.migrations.0023_run_user").link_users(apps, EDITOR)
    assert [(run.user, run.arguments) for run in Run.objects.order_by("id")] == [
        (ada, {"uploads": []}),
        (ada, {}),
        (None, {}),
        (None, {}),
    ]
