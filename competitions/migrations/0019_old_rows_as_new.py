from typing import Any

from django.db import migrations, models
from django.db.models import Exists, OuterRef

FEWEST_TO_CORRELATE = 10


def _rows(apps: Any, schema_editor: Any, model: str) -> Any:
    return apps.get_model("competitions", model).objects.using(schema_editor.connection.alias)


def note_reopenings(apps: Any, schema_editor: Any) -> None:
    """Only the audit log knew of them."""
    reopenings = _rows(apps, schema_editor, "AuditEntry").filter(action="reopen")
    tournaments = _rows(apps, schema_editor, "Tournament")
    tournaments.filter(pk__in=reopenings.values("tournament")).update(reopened=True)


def name_reinstatements(apps: Any, schema_editor: Any) -> None:
    """Release 0.1.0 logged a reinstatement as an approval."""
    entries = _rows(apps, schema_editor, "AuditEntry")
    excluded_before = entries.filter(
        action__in=["remove entrant", "disqualify entrant"],
        tournament=OuterRef("tournament"),
        subject=OuterRef("subject"),
        pk__lt=OuterRef("pk"),
    )
    entries.filter(Exists(excluded_before), action="approve entrant").update(action="reinstate entrant")


def outdate_first_reviews(apps: Any, schema_editor: Any) -> None:
    """Release 0.1.0 did not say whom it could not judge, so its reviews must be made again."""
    reviews = _rows(apps, schema_editor, "Review").filter(needed=None)
    reviews.filter(tournament__revision=0).delete()  # no revision is older than theirs
    reviews.update(revision=0, needed=0, unjudged=0)


def drop_noisy_correlations(apps: Any, schema_editor: Any) -> None:
    """Earlier releases stored a rank correlation however few entrants there were."""
    runs = _rows(apps, schema_editor, "Run")
    for run in runs.filter(kind="experiment", result__entrants__lt=FEWEST_TO_CORRELATE):
        for result in run.result["results"]:
            result["spearman"] = None
        run.save(update_fields=["result"])


class Migration(migrations.Migration):
    dependencies = [("competitions", "0018_test_set_fields")]
    operations = [
        migrations.AddField("tournament", "reopened", models.BooleanField(default=False)),
        migrations.RunPython(note_reopenings),
        migrations.RunPython(name_reinstatements),
        migrations.RunPython(outdate_first_reviews),
        migrations.RunPython(drop_noisy_correlations),
        migrations.AlterField("review", "needed", models.PositiveIntegerField()),
        migrations.AlterField("review", "unjudged", models.PositiveIntegerField()),
    ]
