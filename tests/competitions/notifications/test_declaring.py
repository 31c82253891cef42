"""A feature that notifications has never heard of can send its own news."""

from unittest.mock import patch

import pytest
from django.db.models import Q

from competitions.jobs.worker import sweep
from competitions.notifications.mail.announcements import Announcement
from competitions.notifications.mail.notices import register_notices
from competitions.notifications.webhooks import events
from competitions.notifications.webhooks.hooks import add_webhook
from tests.factories import host_of, make_tournament, work


class Greeting(events.Event):
    name, label = "greeting.made", "Someone says hello"

    def __init__(self):
        self.unsaid = []

    def behind(self):
        return Q(pk__isnull=False)

    def news_for_all(self, tournament):
        while self.unsaid:
            yield {"text": self.unsaid.pop(0)}

    def sentences(self, latest, quote):
        return ["someone said hello"]


@pytest.mark.django_db
@patch.dict(events.EVENTS)
def test_a_new_event_is_offered_and_sent_from_when_the_webhook_was_added(receiver):
    events.register_events(greeting := Greeting())
    cup = make_tournament()
    assert list(events.event_choices(cup))[-1] == greeting.name
    greeting.unsaid.append("Too early")
    add_webhook(cup, receiver.url, [greeting.name], host=host_of(cup))
    greeting.unsaid.append("Hello")
    sweep()
    work()
    assert [each.json["data"]["text"] for each in receiver.received] == ["Hello"]


def test_two_features_cannot_use_one_name():
    with pytest.raises(ValueError, match="announced"):
        register_notices(Announcement())
    with pytest.raises(ValueError, match="webhook"):
        events.register_events(events.WebhookTest())
