from typing import Any

from django.db import migrations, models
from django.db.models import F, OuterRef, Subquery
from django.db.models.functions import Coalesce


def keep_points(apps: Any, schema_editor: Any) -> None:
    """Each was a median. It takes the exact time of its newest forecast, which its `through` stood for."""
    database = schema_editor.connection.alias
    covered = apps.get_model("competitions", "Forecast").objects.filter(
        question=OuterRef("question"), id__lte=OuterRef("through"), made_at__isnull=False
    )
    newest = Subquery(covered.order_by("-made_at").values("made_at")[:1])
    points = apps.get_model("competitions", "CrowdPoint").objects.using(database)
    points.update(median=F("rows"), at=Coalesce(newest, "at"))


def find_crowds_again(apps: Any, schema_editor: Any) -> None:
    """An analysis holds the crowd's track record, so a worker makes each one afresh."""
    database = schema_editor.connection.alias
    analyses = apps.get_model("competitions", "Analysis").objects.using(database)
    runs = apps.get_model("competitions", "Run").objects.using(database)
    of_questions = analyses.filter(board__tournament__format="questions")
    for board, tournament in of_questions.values_list("board", "board__tournament"):
        runs.create(kind="analysis", tournament_id=tournament, arguments={"board": str(board)})
    of_questions.delete()
    analyses.update(crowd=[])
    tournaments = apps.get_model("competitions", "Tournament").objects.using(database)
    for tournament in tournaments.filter(format="questions", sealed_at=None, importing_at=None):
        runs.create(kind="crowd", tournament=tournament)


class Migration(migrations.Migration):
    dependencies = [("competitions", "0031_hosts_answer")]
    operations = [
        migrations.AddField("crowdpoint", "median", models.JSONField(default=list), preserve_default=False),
        migrations.RunPython(keep_points),
        migrations.RunPython(find_crowds_again),
    ]
