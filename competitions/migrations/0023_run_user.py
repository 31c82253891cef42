from typing import Any

from django.conf import settings
from django.db import migrations, models

LABELS = {"import": "by", "mail": "account"}  # the argument that held "user 7", by the run's kind


def link_users(apps: Any, schema_editor: Any) -> None:
    runs, users = (
        apps.get_model("competitions", "Run").objects.using(schema_editor.connection.alias),
        apps.get_model(settings.AUTH_USER_MODEL)._base_manager.using(schema_editor.connection.alias),
    )
    for kind, argument in LABELS.items():
        for run in runs.filter(kind=kind, arguments__has_key=argument):
            if label := run.arguments.pop(argument):
                run.user = users.filter(pk=label.removeprefix("user ")).first()
            run.save(update_fields=["user", "arguments"])


class Migration(migrations.Migration):
    dependencies = [
        ("competitions", "0022_sent_forms"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]
    operations = [
        migrations.AddField(
            "run",
            "user",
            models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"),
        ),
        migrations.RunPython(link_users),
    ]
