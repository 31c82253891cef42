from typing import Any

import django.db.models.deletion
import django.db.models.manager
from django.db import migrations, models


def fix_submissions(apps: Any, editor: Any) -> None:
    """Make the trigger again, with `late` among its columns. SQLite dropped it with the old table."""
    action, where = "BEGIN SELECT RAISE(ABORT, 'this row can never change'); END", ""
    if editor.connection.vendor == "postgresql":
        action, where = "EXECUTE FUNCTION competitions_refuse_change()", " ON competitions_submission"
    editor.execute(f"DROP TRIGGER IF EXISTS competitions_submission_fixed{where}")
    editor.execute(
        "CREATE TRIGGER competitions_submission_fixed BEFORE UPDATE OF entrant_id, number, made_at, "
        f"public_loss, data, late ON competitions_submission FOR EACH ROW {action}"
    )


class Migration(migrations.Migration):
    dependencies = [
        ("competitions", "0026_test_set_rules"),
    ]

    operations = [
        migrations.AlterModelManagers(
            name="submission",
            managers=[
                ("with_late", django.db.models.manager.Manager()),
            ],
        ),
        migrations.AddField(
            model_name="submission",
            name="description",
            field=models.CharField(blank=True, max_length=500),
        ),
        migrations.AddField(
            model_name="submission",
            name="late",
            field=models.BooleanField(default=False),
        ),
        migrations.RunPython(fix_submissions),
        migrations.CreateModel(
            name="Baseline",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("added_at", models.DateTimeField()),
                ("data", models.BinaryField()),
                (
                    "tournament",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="baselines",
                        to="competitions.tournament",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [models.UniqueConstraint(fields=("tournament", "name"), name="baseline_name")],
            },
        ),
    ]
