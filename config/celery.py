import os
from typing import Any

from celery import Celery, signals

from competitions.core.conf import setting

from .garbage import collect_if_due, load_for_good
from .monitoring.heartbeat import beat

os.environ.setdefault("DJANGO_SETTINGS_MODULE", f"{__package__}.settings")

app = Celery("brierpatch")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks(["competitions"])
app.set_default()  # for every thread, not only this one
signals.task_postrun.connect(collect_if_due)


@signals.setup_logging.connect
def leave_logging_to_django(**_: Any) -> None:
    """With any receiver connected, Celery sets up no logging of its own."""


@signals.celeryd_after_setup.connect
def warm_up(instance: Any, **_: Any) -> None:
    scores = setting("SCORING_QUEUE") in instance.app.amqp.queues.consume_from
    load_for_good("torch" if scores else "competitions.tasks")


@signals.heartbeat_sent.connect
@signals.task_postrun.connect
def beat_while_idle(**_: Any) -> None:
    beat()


@signals.task_prerun.connect
def beat_for_a_whole_run(**_: Any) -> None:
    # The solo pool sends no heartbeat, and answers no ping, while it works.
    beat(ahead=setting("RUN_SECONDS"))
