from typing import Any

from django.db import migrations
from django.utils import timezone

UNCOMPRESSED = [
    ("standingforecasts", "data"),
    ("ranking", "order"),
    ("ranking", "scores"),
    ("ranking", "ranks"),
]


def analyse_again(apps: Any, schema_editor: Any) -> None:
    """Web processes used to work out the crowd. Now a board's analysis holds it, so the sweeper redoes each."""
    runs, now = apps.get_model("competitions", "Run"), timezone.now()
    analyses = apps.get_model("competitions", "Analysis").objects.filter(board__row_count=None)
    for board, tournament in analyses.order_by("-board__scope").values_list("board", "board__tournament"):
        runs.objects.create(
            kind="analysis",
            tournament_id=tournament,
            arguments={"board": str(board)},
            not_before=now,
            due_at=now,
        )


def store_arrays_as_they_are(apps: Any, schema_editor: Any) -> None:
    """PostgreSQL takes longer to compress a large board than a worker takes to score it."""
    if schema_editor.connection.vendor == "postgresql":
        for table, column in UNCOMPRESSED:
            schema_editor.execute(f'ALTER TABLE competitions_{table} ALTER "{column}" SET STORAGE EXTERNAL')


class Migration(migrations.Migration):
    dependencies = [("competitions", "0012_bots_sharing_and_webhooks")]
    operations = [
        migrations.RunPython(store_arrays_as_they_are, migrations.RunPython.noop),
        migrations.RunPython(analyse_again, migrations.RunPython.noop),
    ]
