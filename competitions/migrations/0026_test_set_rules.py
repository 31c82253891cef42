import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("competitions", "0025_waiting_submissions"),
    ]

    operations = [
        migrations.AddField(
            model_name="testset",
            name="finals",
            field=models.PositiveSmallIntegerField(
                default=1,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(5),
                ],
            ),
        ),
        migrations.AddField(
            model_name="testset",
            name="late_submissions",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="testset",
            name="metric",
            field=models.CharField(default="brier", max_length=100),
        ),
        migrations.AddField(
            model_name="testset",
            name="secret_targets",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="testset",
            name="targets_in_rounds",
            field=models.BooleanField(default=False),
        ),
    ]
