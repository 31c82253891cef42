import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("competitions", "0033_crowd_tables"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="tournament",
            name="allow_proposals",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="tournament",
            name="last_proposal_number",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.CreateModel(
            name="Proposal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=500)),
                (
                    "description",
                    models.TextField(
                        blank=True, validators=[django.core.validators.MaxLengthValidator(20000)]
                    ),
                ),
                ("topic", models.CharField(blank=True, max_length=100)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("binary", "Yes or no"),
                            ("choice", "One of several options"),
                            ("numeric", "A number"),
                            ("distribution", "A number or a date, given as a low, a middle and a high value"),
                        ],
                        default="binary",
                        max_length=12,
                    ),
                ),
                ("options", models.JSONField(blank=True, default=list)),
                ("lower", models.CharField(blank=True, max_length=50)),
                ("upper", models.CharField(blank=True, max_length=50)),
                (
                    "axis",
                    models.CharField(
                        choices=[("linear", "linear"), ("log", "log")], default="linear", max_length=6
                    ),
                ),
                ("unit", models.CharField(blank=True, max_length=30)),
                ("number", models.PositiveIntegerField()),
                ("closes_at", models.DateTimeField(blank=True, null=True)),
                ("proposed_at", models.DateTimeField(db_index=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("accepted", "Accepted"),
                            ("declined", "Declined"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("decided_at", models.DateTimeField(blank=True, db_index=True, null=True)),
                ("reason", models.TextField(blank=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "entrant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="proposals",
                        to="competitions.entrant",
                    ),
                ),
                (
                    "question",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="proposal",
                        to="competitions.question",
                    ),
                ),
                (
                    "tournament",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="proposals",
                        to="competitions.tournament",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
                "constraints": [
                    models.UniqueConstraint(fields=("tournament", "number"), name="proposal_number"),
                    models.CheckConstraint(
                        condition=models.Q(("question", None), ("status", "accepted"), _connector="OR"),
                        name="only_accepted_are_asked",
                    ),
                ],
            },
        ),
    ]
