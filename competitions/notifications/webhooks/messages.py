"""What is posted: JSON for a program, or sentences for Slack and Discord."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any
from urllib.parse import urlsplit

from django.utils.text import Truncator

from competitions.models import Tournament, Webhook, WebhookMessage

from .events import EVENTS, Data, Quote, link

SLACK = re.compile(r"hooks\.slack(-gov)?\.com")
DISCORD = re.compile(r"((ptb|canary)\.)?discord(app)?\.com")
LIVE = re.compile(r"([@:.。])(?=\S)")  # what a mention or a link needs, even one with no scheme


def is_chat(webhook: Webhook) -> bool:
    return bool(SLACK.fullmatch(str(webhook)) or DISCORD.fullmatch(str(webhook)))


def body_of(webhook: Webhook, messages: Sequence[WebhookMessage]) -> dict[str, Any]:
    """The JSON body to post. A chat takes several messages of one event at once, and a program takes one."""
    tournament, first = webhook.tournament, messages[0]
    if SLACK.fullmatch(str(webhook)):
        text = _sentences(webhook, messages, lambda typed: escape(typed, quote=False))
        return {"text": text, "mrkdwn": False, "unfurl_links": False}
    if is_chat(webhook):
        text = _sentences(webhook, messages, lambda typed: re.sub(r"([\\*_~`|<>\[\]#])", r"\\\1", typed))
        return {"content": text[:2000], "allowed_mentions": {"parse": []}}
    about = {"slug": tournament.slug, "title": tournament.title, "url": link("tournament", tournament.slug)}
    return {
        "type": first.event,
        "timestamp": first.created_at.isoformat(),
        "data": {"tournament": about, **_with_names(tournament, first)},
    }


def _with_names(tournament: Tournament, message: WebhookMessage) -> Data:
    """A message's data, with the names that its entrants have now."""
    if not (field := EVENTS[message.event].entrants_in):
        return message.data
    rows = [dict(row) for row in message.data[field]]
    entrants = tournament.entrants.filter(number__in=[row["entrant"] for row in rows])
    names = dict(entrants.values_list("number", "name"))
    for row in rows:
        row["forecaster"] = names.get(row.pop("entrant"), "Anonymous")
    return message.data | {field: rows}


def _sentences(webhook: Webhook, messages: Sequence[WebhookMessage], literal: Quote) -> str:
    def quote(text: str) -> str:
        """Make typed text safe for a chat. An invisible space breaks each mention and link."""
        return literal(LIVE.sub("\\1\u200b", Truncator(" ".join(text.split())).chars(150)))

    tournament, event = webhook.tournament, EVENTS[messages[0].event]
    by_subject = {event.subject(each.data): each for each in messages}
    latest = [_with_names(tournament, each) for each in by_subject.values()]
    news, *lines = event.sentences(latest, quote)
    address = (len(latest) == 1 and latest[0].get("url")) or link("tournament", tournament.slug)
    return "\n".join(
        [f"{quote(tournament.title)}: {news}.", *lines, address if urlsplit(address).netloc else ""]
    )
