"""Mail and webhooks' messages that are waiting at an upgrade still go out."""

import json
import uuid
from datetime import timedelta

from django.conf import settings
from django.core import mail
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from competitions.models import Run, WebhookMessage
from competitions.notifications.webhooks.sending import discard_old_messages, queue_webhook_runs
from tests.factories import work
from tests.receiver import Receiver
from tests.system.conftest import database, site  # noqa: F401

from . import dumps
from .make_fixture import call

BEFORE = "competitions", "0017_ordered_webhooks"


def test_what_was_waiting_goes_out_in_order_and_only_old_records_expire(site):  # noqa: F811
    dumps.load(dumps.RELEASES / "0.4.0", site.home, site.environment.get("DATABASE_URL"))
    assert json.loads(call(site, "test_waiting_messages", "print_after_upgrade")) == {
        "mailed": [["ada@example.org"]],
        "posted": [3, 4],
        "kept": [[2, "failed", 8], [3, "done", 3], [4, "done", 1]],
    }


def print_after_upgrade():
    """Runs in the site's own process."""
    settings.EMAIL_BACKEND = "django.core.mail.backends.locmem.EmailBackend"
    settings.BRIERPATCH |= {"SEND_MAIL": True, "WEBHOOK_NETWORKS": ["127.0.0.1/32"]}
    with Receiver() as receiver:
        store_as_before(MigrationExecutor(connection).migrate([BEFORE]).apps, receiver.url)
        call_command("migrate", verbosity=0)
        discard_old_messages()
        queue_webhook_runs()
        work(Run.Kind.MAIL, Run.Kind.WEBHOOK)
    found = {
        "mailed": [each.to for each in mail.outbox],
        "posted": [each.json["data"]["number"] for each in receiver.received],
        "kept": [[each.data["number"], each.state, each.attempts] for each in WebhookMessage.objects.all()],
    }
    print(json.dumps(found))


def store_as_before(apps, url):
    def rows(model):
        return apps.get_model("competitions", model).objects

    now, batch = timezone.now(), uuid.uuid4()
    rows("Letter").create(batch=batch, address="ada@example.org", expires_at=now + timedelta(days=1))
    rows("Run").create(kind="mail", arguments={"batch": str(batch)}, attempts=4, error="Sending failed.")
    rows("Webhook").all().delete()
    webhook = rows("Webhook").create(tournament=rows("Tournament").first(), url=url, events=[])
    messages = ("done", 1, 8), ("failed", 8, 6), ("pending", 2, 9), ("pending", 0, 0)
    for number, (state, attempts, days_old) in enumerate(messages, 1):
        rows("Delivery").create(
            webhook=webhook,
            event="question.opened",
            data={"number": number},
            state=state,
            attempts=attempts,
            due_at=now - timedelta(days=days_old),
        )
