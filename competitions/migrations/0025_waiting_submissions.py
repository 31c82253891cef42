from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("competitions", "0024_unsaved_answers")]
    operations = [
        migrations.CreateModel(
            name="WaitingSubmission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("arrived_at", models.DateTimeField()),
                (
                    "tournament",
                    models.ForeignKey(
                        "competitions.tournament", models.CASCADE, related_name="waiting_submissions"
                    ),
                ),
            ],
        ),
    ]
