from typing import Any

from django.db import migrations, models

from competitions.core.search import searchable


def drop_accents(apps: Any, editor: Any) -> None:
    entrants = apps.get_model("competitions", "Entrant").objects.using(editor.connection.alias)
    changed = [
        entrants.model(pk=pk, folded_name=searchable(name))
        for pk, name, stored in entrants.values_list("pk", "name", "folded_name").iterator()
        if stored != searchable(name)
    ]
    entrants.bulk_update(changed, ["folded_name"], batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("competitions", "0003_unchangeable_results")]
    operations = [
        migrations.AddField("entrant", "claim_issued_at", models.DateTimeField(editable=False, null=True)),
        migrations.RunPython(drop_accents, migrations.RunPython.noop),
    ]
