"""What a feature declares, to have webhooks told of its news."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.db.models import Q
from django.urls import reverse

from competitions.core.conf import setting
from competitions.models import Tournament, Webhook

LEADERS = 10  # entrants listed for a program
NAMED = 3  # and in a chat

Data = dict[str, Any]
Quote = Callable[[str], str]  # makes what a user typed safe to post in a chat


class Event(ABC):
    """A kind of news, for `register_events`.

    It must read nothing private, or its timing could reveal that.
    """

    name: str  # the message's `type`
    label = ""  # of its box on the form. One with no label is not offered
    comes_with = ""  # if given, it goes to the webhooks that take the event of this name
    format = ""  # if given, it is offered only in tournaments of this format
    order = 100  # the lowest comes first, on the form and among events that are found together
    progress_fields: tuple[str, ...] = ()  # those of a webhook in which `news` notes how far it has got
    entrants_in = ""  # the data's list of rows with an `entrant` number, which becomes a name as it is sent

    def behind(self) -> Q:
        """Matches the webhooks that have news to hear. The sweep asks all events in one query."""
        return Q()

    def news(self, webhook: Webhook) -> Iterable[Data]:
        """The data of each message that this webhook has not had. Called with the tournament's row locked."""
        return ()

    def news_for_all(self, tournament: Tournament) -> Iterable[Data]:
        """In place of `news`, for an event that notes its progress once for a whole tournament."""
        return ()

    def subject(self, data: Data) -> object:
        """What a message is about. A later one about the same thing outdates it, whatever its event."""
        return self.name

    @abstractmethod
    def sentences(self, latest: Sequence[Data], quote: Quote) -> list[str]:
        """For a chat, from the latest data on each subject: a clause that gives the news, then its lines."""


class WebhookTest(Event):
    name = "webhook.test"

    def sentences(self, latest: Sequence[Data], quote: Quote) -> list[str]:
        return ["this is a test, and it has arrived"]


EVENTS: dict[str, Event] = {}


def register_events(*events: Event) -> None:
    for event in events:
        if EVENTS.setdefault(event.name, event) is not event:
            raise ValueError(f"Two features register the event {event.name}.")


def events_in_order() -> list[Event]:
    return sorted(EVENTS.values(), key=lambda event: event.order)


def event_choices(tournament: Tournament) -> dict[str, str]:
    """The names and labels of the events that a host can choose."""
    offered = (
        event for event in events_in_order() if event.label and event.format in ("", tournament.format)
    )
    return {event.name: event.label for event in offered}


def link(route: str, *arguments: object) -> str:
    return setting("SITE_URL") + reverse(f"competitions:{route}", args=arguments)


def podium(rows: Sequence[Data], position: str, quote: Quote) -> list[str]:
    """A chat's line for each of the first few entrants."""
    return [f"#{row[position]} {quote(row['forecaster'])}" for row in rows[:NAMED]]
