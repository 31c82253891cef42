from importlib import import_module

from django.db import migrations, models

# SQLite drops the trigger with the old table.
fix_submissions = import_module(".0027_baselines_and_late_submissions", __package__).fix_submissions


class Migration(migrations.Migration):
    dependencies = [
        ("competitions", "0027_baselines_and_late_submissions"),
    ]

    operations = [
        migrations.AddField(
            model_name="solution",
            name="metric",
            field=models.CharField(default="brier", max_length=100),
        ),
        migrations.AlterField(
            model_name="rescore",
            name="deciding_loss",
            field=models.BigIntegerField(),
        ),
        migrations.AlterField(
            model_name="rescore",
            name="loss",
            field=models.BigIntegerField(),
        ),
        migrations.AlterField(
            model_name="submission",
            name="public_loss",
            field=models.BigIntegerField(null=True),
        ),
        migrations.RunPython(fix_submissions),
    ]
