from typing import Any

from django.db import migrations, models
from django.db.models.functions import Least, Now


def number_entrants(apps: Any, schema_editor: Any) -> None:
    """Stored messages held names, which erasing a person could not find."""
    Delivery, Entrant = (apps.get_model("competitions", name) for name in ("Delivery", "Entrant"))
    deliveries = Delivery.objects.using(schema_editor.connection.alias)
    deliveries.filter(state="failed").update(due_at=Least("due_at", Now()))  # or they would hold up the rest
    for delivery in deliveries.filter(event__in=["board.updated", "result.published"]).select_related(
        "webhook"
    ):
        entrants = Entrant.objects.using(deliveries.db).filter(tournament=delivery.webhook.tournament_id)
        for row in delivery.data.get("leaders") or delivery.data.get("places") or []:
            row["entrant"] = (
                entrants.filter(name=row.pop("forecaster")).values_list("number", flat=True).first()
            )
        delivery.save(update_fields=["data"])


class Migration(migrations.Migration):
    dependencies = [
        ("competitions", "0016_guarded_blend"),
    ]

    operations = [
        migrations.AddField(
            model_name="webhook",
            name="gone",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="webhook",
            name="last_revision",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="webhook",
            name="undone",
            field=models.JSONField(default=list),
        ),
        migrations.RunPython(number_entrants),
    ]
