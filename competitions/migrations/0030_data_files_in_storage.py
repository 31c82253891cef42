"""Data files move from the database to the storage.

Their column goes only in the transaction that notes where each now is. A key depends only on its file, so a
second attempt writes over whatever an interrupted one left.
"""

from hashlib import sha256
from typing import Any

import django.db.models.deletion
from django.core.management import CommandError
from django.db import migrations, models

from competitions.core import storage
from competitions.core.conf import setting
from competitions.core.errors import Unavailable


def move_files(apps: Any, editor: Any) -> None:
    files = apps.get_model("competitions", "DataFile").objects.using(editor.connection.alias)
    pieces = apps.get_model("competitions", "DataPiece").objects.using(editor.connection.alias)
    # With a database server, the project's own folder may well be a container's, and gone tomorrow.
    if editor.connection.vendor != "sqlite" and not setting("DATA_STORAGE") and files.exists():
        raise CommandError(
            'Data files are about to leave the database. Set BRIERPATCH["DATA_STORAGE"] to a lasting folder or to S3, and migrate again.'
        )
    for pk in list(files.values_list("pk", flat=True)):
        file = files.get(pk=pk)
        data = bytes(file.data)
        key = sha256(f"{pk} {file.added_at.timestamp()} ".encode() + data).hexdigest()[:32]
        try:
            storage.write(key, [data])
        except Unavailable as fault:
            where = f"Data files cannot be written to {storage.location()}: {fault.__cause__}"
            raise CommandError(
                f"{where}. They are still in the database. Mend that, and migrate again."
            ) from None
        pieces.create(key=key, file_id=pk)
        files.filter(pk=pk).update(state="ready", size=len(data), received=len(data))
    if editor.connection.vendor == "postgresql":  # it cannot alter a table that has checks waiting
        editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("competitions", "0029_opening_rounds_and_merges")]

    operations = [
        migrations.RemoveConstraint("datafile", "data_file_name"),
        migrations.AddField("datafile", "problem", models.TextField(blank=True)),
        migrations.AddField("datafile", "received", models.PositiveBigIntegerField(default=0)),
        migrations.AddField(
            "datafile",
            "state",
            models.CharField(
                choices=[
                    ("uploading", "Uploading"),
                    ("checking", "Checking"),
                    ("ready", "Ready"),
                    ("refused", "Refused"),
                ],
                default="checking",
                max_length=10,
            ),
        ),
        migrations.AddField("datafile", "unread", models.JSONField(default=list)),
        migrations.AddField("datafile", "version", models.CharField(blank=True, max_length=200)),
        migrations.AlterField("datafile", "size", models.PositiveBigIntegerField()),
        migrations.AlterField(
            "datafile",
            "tournament",
            models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="data_files",
                to="competitions.tournament",
            ),
        ),
        migrations.AlterField(
            "run",
            "kind",
            models.CharField(
                choices=[
                    ("scoring", "Scoring"),
                    ("analysis", "Analysis"),
                    ("review", "Review"),
                    ("seal", "Seal"),
                    ("beacon", "Beacon"),
                    ("publish", "Publish"),
                    ("experiment", "Experiment"),
                    ("mail", "Mail"),
                    ("crowd", "Crowd"),
                    ("demo", "Demo"),
                    ("import", "Import"),
                    ("webhook", "Webhook"),
                    ("data_file", "Data File"),
                ],
                max_length=12,
            ),
        ),
        migrations.CreateModel(
            "DataPiece",
            [
                ("key", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("start", models.PositiveBigIntegerField(default=0)),
                ("kept_until", models.DateTimeField(null=True)),
                (
                    "file",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="pieces",
                        to="competitions.datafile",
                    ),
                ),
            ],
        ),
        migrations.RunPython(move_files),
        migrations.RemoveField("datafile", "data"),
    ]
