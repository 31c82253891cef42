"""Triggers that refuse changes to what must never change, whichever code asks.

SQLite drops a table's triggers when a migration rebuilds it: such a migration must create them again.
"""

from typing import Any

from django.db import migrations

FIXED_COLUMNS = {
    "competitions_forecast": "entrant_id, question_id, packed, made_at",
    "competitions_resolution": "question_id, outcome, annulled, known_at, cutoff, resolved_at",
    "competitions_board": "tournament_id, scope, revision, options, questions, excluded, barred, answered",
    "competitions_ranking": 'board_id, mechanism, "order", scores, ranks',
}
MESSAGE = "this row can never change"


def create(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute(
            "CREATE FUNCTION competitions_refuse_change() RETURNS trigger LANGUAGE plpgsql AS "
            f"$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = '{MESSAGE}'; END $$"
        )
        action = "EXECUTE FUNCTION competitions_refuse_change()"
    else:
        action = f"BEGIN SELECT RAISE(ABORT, '{MESSAGE}'); END"
    for table, columns in FIXED_COLUMNS.items():
        editor.execute(
            f"CREATE TRIGGER {table}_fixed BEFORE UPDATE OF {columns} ON {table} FOR EACH ROW {action}"
        )


def drop(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute("DROP FUNCTION competitions_refuse_change CASCADE")
    else:
        for table in FIXED_COLUMNS:
            editor.execute(f"DROP TRIGGER {table}_fixed")


class Migration(migrations.Migration):
    dependencies = [("competitions", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
