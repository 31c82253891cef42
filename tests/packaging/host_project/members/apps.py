import json

from django.apps import AppConfig
from django.conf import settings
from django.db import connection

from competitions import signals

SIGNALS = ("forecast_accepted", "question_resolved", "board_updated", "result_published")


class MembersConfig(AppConfig):
    name = "members"

    def ready(self):
        for name in SIGNALS:
            getattr(signals, name).connect(fail)
            getattr(signals, name).connect(record)


def fail(**_):
    raise RuntimeError("A faulty receiver must harm neither the action nor the next receiver.")


def record(signal, sender, tournament, **arguments):
    [name] = [name for name in SIGNALS if getattr(signals, name) is signal]
    heard = [name, tournament.slug, sorted(arguments), connection.in_atomic_block]
    with (settings.ROOT / "signals.log").open("a") as log:
        log.write(json.dumps(heard) + "\n")
