from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def store_plainly(apps: Any, schema_editor: Any) -> None:
    """PostgreSQL would take longer to compress these arrays than a worker does to use them."""
    if schema_editor.connection.vendor == "postgresql":
        for column in "shown", "data":
            schema_editor.execute(
                f'ALTER TABLE competitions_latestforecasts ALTER "{column}" SET STORAGE EXTERNAL'
            )


class Migration(migrations.Migration):
    dependencies = [
        ("competitions", "0032_one_crowd"),
    ]

    operations = [
        migrations.CreateModel(
            name="CrowdWeights",
            fields=[
                (
                    "tournament",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="competitions.tournament",
                    ),
                ),
                ("revision", models.PositiveIntegerField()),
                ("excluded", models.JSONField()),
                ("earlier", models.CharField(max_length=64)),
                ("outcomes", models.PositiveIntegerField()),
                ("field", models.PositiveIntegerField()),
                ("mix", models.JSONField()),
                ("places", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="LatestForecasts",
            fields=[
                (
                    "question",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="competitions.question",
                    ),
                ),
                ("due_at", models.DateTimeField(null=True)),
                ("shown", models.BinaryField()),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="ScoredCrowd",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                ("owners", models.PositiveIntegerField()),
                ("rows", models.JSONField()),
                ("median", models.JSONField()),
                ("outcomes", models.PositiveIntegerField(default=0)),
                ("by_records", models.BooleanField(default=False)),
            ],
        ),
        migrations.AlterModelOptions(
            name="crowdpoint",
            options={"ordering": ["at", "id"]},
        ),
        migrations.RemoveField(
            model_name="crowdpoint",
            name="through",
        ),
        migrations.RemoveField(
            model_name="tournament",
            name="crowd_checked_at",
        ),
        migrations.AddField(
            model_name="analysis",
            name="crowd_scores",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="crowdpoint",
            name="by_records",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="crowdpoint",
            name="for_entrants",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="crowdpoint",
            name="outcomes",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="analysis",
            name="crowd",
            field=models.JSONField(default=list),
        ),
        migrations.AlterField(
            model_name="crowdpoint",
            name="question",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="crowd_points",
                to="competitions.question",
            ),
        ),
        migrations.AddIndex(
            model_name="crowdpoint",
            index=models.Index(fields=["question", "at"], name="crowd_by_time"),
        ),
        migrations.AddIndex(
            model_name="crowdpoint",
            index=models.Index(
                condition=models.Q(("for_entrants", True)), fields=["question", "at"], name="entrants_crowd"
            ),
        ),
        migrations.AddField(
            model_name="scoredcrowd",
            name="question",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="competitions.question",
            ),
        ),
        migrations.AddConstraint(
            model_name="scoredcrowd",
            constraint=models.UniqueConstraint(fields=("question", "at"), name="crowd_scored_once"),
        ),
        migrations.RunPython(store_plainly),
    ]
