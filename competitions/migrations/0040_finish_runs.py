from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("competitions", "0039_discussion"),
    ]

    operations = [
        migrations.AlterField(
            model_name="run",
            name="kind",
            field=models.CharField(
                choices=[
                    ("scoring", "Scoring"),
                    ("analysis", "Analysis"),
                    ("review", "Review"),
                    ("seal", "Seal"),
                    ("beacon", "Beacon"),
                    ("publish", "Publish"),
                    ("finish", "Finish"),
                    ("experiment", "Experiment"),
                    ("mail", "Mail"),
                    ("crowd", "Crowd"),
                    ("demo", "Demo"),
                    ("import", "Import"),
                    ("webhook", "Webhook"),
                    ("data_file", "Data File"),
                ],
                max_length=12,
            ),
        ),
    ]
