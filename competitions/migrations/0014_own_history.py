from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("competitions", "0013_quicker_boards"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="forecast",
            index=models.Index(
                models.F("entrant"),
                models.Func(models.F("made_at"), template="COALESCE(%(expressions)s, '-infinity')"),
                name="own_history",
            ),
        ),
    ]
