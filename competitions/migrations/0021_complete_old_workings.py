"""Early releases stored workings without each question's kind and its number of live checkpoints.

No trigger guards `Ranking.workings`, and the scores beside it do not change.
"""

import io
from typing import Any

import numpy as np
from django.db import migrations


def complete(apps: Any, editor: Any) -> None:
    rankings = apps.get_model("competitions", "Ranking").objects.using(editor.connection.alias)
    # One at a time, because each can take megabytes.
    for pk in list(rankings.filter(workings__isnull=False).values_list("pk", flat=True)):
        ranking = rankings.filter(pk=pk)
        with np.load(io.BytesIO(ranking.values_list("workings", flat=True).get())) as stored:
            if {"kinds", "live"} <= set(stored.files):
                continue
            arrays = dict(stored)
        # The numeric questions of 0.1.0 had the arithmetic of binary ones.
        arrays.setdefault("kinds", np.where(arrays["widths"] == 1, "binary", "choice"))
        arrays.setdefault("live", np.ones_like(arrays["widths"]))
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **arrays)
        ranking.update(workings=buffer.getvalue())


class Migration(migrations.Migration):
    dependencies = [("competitions", "0020_one_outbox")]
    operations = [migrations.RunPython(complete, migrations.RunPython.noop)]
