from datetime import timedelta
from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models
from django.db.models import F


def fill_outbox_fields(apps: Any, schema_editor: Any) -> None:
    letters, messages = (
        apps.get_model("competitions", name).objects.using(schema_editor.connection.alias)
        for name in ("Letter", "WebhookMessage")
    )
    letters.update(created_at=F("due_at"))
    messages.exclude(state="pending").update(expires_at=F("due_at") + timedelta(days=7))


class Migration(migrations.Migration):
    dependencies = [("competitions", "0019_old_rows_as_new")]

    operations = [
        migrations.RemoveIndex("delivery", "deliveries_due"),
        migrations.RenameModel("Delivery", "WebhookMessage"),
        migrations.AlterModelOptions("webhookmessage", {"ordering": ["id"]}),
        migrations.AddIndex(
            "webhookmessage", models.Index(fields=["state", "due_at"], name="webhook_messages_due")
        ),
        migrations.AlterField(
            "webhookmessage",
            "webhook",
            models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="messages",
                to="competitions.webhook",
            ),
        ),
        migrations.AlterField("webhookmessage", "event", models.CharField(max_length=40)),
        migrations.AddField("webhookmessage", "expires_at", models.DateTimeField(db_index=True, null=True)),
        migrations.AlterField("letter", "expires_at", models.DateTimeField(db_index=True, null=True)),
        migrations.AddField(
            "letter",
            "state",
            models.CharField(
                choices=[("pending", "Waiting"), ("done", "Delivered"), ("failed", "Failed")],
                default="pending",
                max_length=10,
            ),
        ),
        migrations.AddField("letter", "attempts", models.PositiveSmallIntegerField(default=0)),
        migrations.AddField("letter", "error", models.TextField(blank=True)),
        migrations.AddField("letter", "created_at", models.DateTimeField(default=django.utils.timezone.now)),
        migrations.AlterField("notice", "kind", models.CharField(max_length=30)),
        migrations.RunPython(fill_outbox_fields),
    ]
