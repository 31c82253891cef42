import uuid
from typing import Any

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


def fix_submissions(apps: Any, editor: Any) -> None:
    """As in 0002. Only the choice of a final and the file's name can change."""
    action = "BEGIN SELECT RAISE(ABORT, 'this row can never change'); END"
    if editor.connection.vendor == "postgresql":
        action = "EXECUTE FUNCTION competitions_refuse_change()"
    editor.execute(
        "CREATE TRIGGER competitions_submission_fixed BEFORE UPDATE OF "
        f"entrant_id, number, made_at, public_loss, data ON competitions_submission FOR EACH ROW {action}"
    )


class Migration(migrations.Migration):
    dependencies = [
        ("competitions", "0010_idempotency_keys"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="board",
            name="row_count",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="entrant",
            name="team_token",
            field=models.CharField(blank=True, editable=False, max_length=32),
        ),
        migrations.AddField(
            model_name="question",
            name="begun",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="reasoning",
            name="author",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="tournament",
            name="daily_submissions",
            field=models.PositiveSmallIntegerField(
                default=5,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(100),
                ],
            ),
        ),
        migrations.AddField(
            model_name="tournament",
            name="deadline_passed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="tournament",
            name="format",
            field=models.CharField(
                choices=[
                    ("questions", "Questions: entrants forecast each one, and you resolve it"),
                    (
                        "test_set",
                        "A test set: entrants upload predictions for the rows of a file, as on Kaggle",
                    ),
                ],
                default="questions",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="tournament",
            name="team_size",
            field=models.PositiveSmallIntegerField(
                default=1,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(20),
                ],
            ),
        ),
        migrations.AlterField(
            model_name="idempotencykey",
            name="entrant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="competitions.entrant",
            ),
        ),
        migrations.CreateModel(
            name="Solution",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("shape", models.JSONField()),
                ("headings", models.JSONField()),
                ("ids", models.JSONField()),
                ("usage", models.BinaryField()),
                ("targets", models.BinaryField()),
                ("cells", models.PositiveIntegerField()),
                (
                    "tournament",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="competitions.tournament",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="board",
            name="solution",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="competitions.solution",
            ),
        ),
        migrations.AddField(
            model_name="tournament",
            name="solution",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="competitions.solution",
            ),
        ),
        migrations.CreateModel(
            name="Teammate",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("spare_number", models.PositiveIntegerField(null=True)),
                (
                    "entrant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="teammates",
                        to="competitions.entrant",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="DataFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("size", models.PositiveIntegerField()),
                ("added_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("data", models.BinaryField()),
                (
                    "tournament",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="data_files",
                        to="competitions.tournament",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("tournament", "name"), name="data_file_name")
                ],
            },
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("made_at", models.DateTimeField()),
                ("public_loss", models.PositiveBigIntegerField()),
                ("chosen_at", models.DateTimeField(null=True)),
                ("file_name", models.CharField(blank=True, max_length=255)),
                ("data", models.BinaryField()),
                (
                    "entrant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="competitions.entrant",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("entrant", "number"), name="submission_number")
                ],
            },
        ),
        migrations.RunPython(fix_submissions, migrations.RunPython.noop),
    ]
