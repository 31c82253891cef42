import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("competitions", "0014_own_history"),
    ]

    operations = [
        migrations.CreateModel(
            name="Rescore",
            fields=[
                (
                    "submission",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="rescore",
                        serialize=False,
                        to="competitions.submission",
                    ),
                ),
                ("loss", models.PositiveBigIntegerField()),
                ("deciding_loss", models.PositiveBigIntegerField()),
            ],
        ),
        migrations.AlterField(
            model_name="notice",
            name="kind",
            field=models.CharField(
                choices=[
                    ("closing", "Closing"),
                    ("deadline", "Deadline"),
                    ("resolved", "Resolved"),
                    ("result", "Result"),
                    ("clarified", "Clarified"),
                    ("rescored", "Rescored"),
                    ("announced", "Announced"),
                    ("imported", "Imported"),
                ],
                max_length=10,
            ),
        ),
    ]
