"""A test set's solution, daily limit and passed deadline move to a table of their own."""

from typing import Any

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

MOVED = ("daily_submissions", "deadline_passed", "solution")


def move_fields(apps: Any, editor: Any) -> None:
    TestSet = apps.get_model("competitions", "TestSet")
    tournaments = apps.get_model("competitions", "Tournament").objects.using(editor.connection.alias)
    TestSet.objects.using(tournaments.db).bulk_create(
        TestSet(tournament_id=pk, daily_submissions=daily, deadline_passed=passed, solution_id=solution)
        for pk, daily, passed, solution in tournaments.filter(format="test_set").values_list("pk", *MOVED)
    )


class Migration(migrations.Migration):
    dependencies = [("competitions", "0017_ordered_webhooks")]

    operations = [
        migrations.CreateModel(
            name="TestSet",
            fields=[
                (
                    "tournament",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="test_set",
                        serialize=False,
                        to="competitions.tournament",
                    ),
                ),
                (
                    "daily_submissions",
                    models.PositiveSmallIntegerField(
                        default=5,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "solution",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="competitions.solution",
                    ),
                ),
                ("deadline_passed", models.BooleanField(default=False)),
            ],
        ),
        migrations.RunPython(move_fields),
        *(migrations.RemoveField(model_name="tournament", name=name) for name in MOVED),
    ]
