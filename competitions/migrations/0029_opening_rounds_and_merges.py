from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.utils import timezone


def open_those_past_their_deadline(apps: Any, editor: Any) -> None:
    """Their hosts could already see the private board."""
    test_sets = apps.get_model("competitions", "TestSet").objects.using(editor.connection.alias)
    passed = models.Q(deadline_passed=True) | models.Q(tournament__closes_at__lte=timezone.now())
    for pk, deadline in list(test_sets.filter(passed).values_list("pk", "tournament__closes_at")):
        test_sets.filter(pk=pk).update(opened_at=deadline)


class Migration(migrations.Migration):
    dependencies = [
        ("competitions", "0028_loss_keys"),
    ]

    operations = [
        migrations.AddField(
            model_name="entrant",
            name="merged_into",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="absorbed",
                to="competitions.entrant",
            ),
        ),
        migrations.AddField(
            model_name="testset",
            name="opened_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="testset",
            name="original_deadline",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="testset",
            name="released",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="competitions.solution",
            ),
        ),
        migrations.AddField(
            model_name="testset",
            name="started_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="testset",
            name="targets_filled_in",
            field=models.BooleanField(default=False),
        ),
        migrations.RunPython(open_those_past_their_deadline, migrations.RunPython.noop),
    ]
