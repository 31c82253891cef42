"""Triggers that refuse any change to a seal or a result. The note in 0002 on SQLite applies here too."""

from typing import Any

from django.db import migrations

TABLES = [f"competitions_{name}" for name in ("archive", "seal", "randomness", "result", "correction")]


def create(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        action = "EXECUTE FUNCTION competitions_refuse_change()"
    else:
        action = "BEGIN SELECT RAISE(ABORT, 'this row can never change'); END"
    for table in TABLES:
        editor.execute(f"CREATE TRIGGER {table}_fixed BEFORE UPDATE ON {table} FOR EACH ROW {action}")


def drop(apps: Any, editor: Any) -> None:
    for table in TABLES:
        where = f" ON {table}" if editor.connection.vendor == "postgresql" else ""
        editor.execute(f"DROP TRIGGER {table}_fixed{where}")


class Migration(migrations.Migration):
    dependencies = [("competitions", "0002_unchangeable_rows")]
    operations = [migrations.RunPython(create, drop)]
