"""A new SQLite database is made from the models, because replaying every migration takes seconds.

tests/config/test_new_database.py checks that both ways give the same database.
"""

from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

# What the migrations' triggers keep from changing, by table. With no columns, it is the whole row.
FIXED_COLUMNS = {
    "archive": "",
    "archivepiece": "",
    "board": "tournament_id, scope, revision, options, questions, excluded, barred, answered",
    "correction": "tournament_id, seal_id, reason, opened_at",
    "forecast": "entrant_id, question_id, packed, made_at",
    "randomness": "",
    "ranking": 'board_id, mechanism, "order", scores, ranks',
    "resolution": "question_id, outcome, annulled, known_at, cutoff, resolved_at",
    "result": "",
    "seal": "",
    "submission": "entrant_id, number, made_at, public_loss, data, late",
}
REFUSE = "BEGIN SELECT RAISE(ABORT, 'this row can never change'); END"


def create_tables() -> None:
    """Make every table and trigger, and record every migration as applied."""
    loader = MigrationLoader(None)
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            if model._meta.app_label in loader.migrated_apps and model._meta.can_migrate(connection):
                editor.create_model(model)
        for table, columns in FIXED_COLUMNS.items():
            editor.execute(
                f"CREATE TRIGGER competitions_{table}_fixed BEFORE UPDATE {columns and f'OF {columns}'} "
                f"ON competitions_{table} FOR EACH ROW {REFUSE}"
            )
    recorder = MigrationRecorder(connection)
    recorder.ensure_schema()
    rows = [recorder.Migration(app=app, name=name) for app, name in loader.disk_migrations]
    recorder.migration_qs.bulk_create(rows)
