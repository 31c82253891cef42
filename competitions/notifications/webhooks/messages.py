"""What is posted: JSON for a program, or sentences for Slack and Discord."""

import re
from collections.abc import Callable, Sequence
from html import escape
from typing import Any
from urllib.parse import urlsplit

from django.utils.text import Truncator

from competitions.models import Delivery, Tournament, Webhook

from . import events
from .events import link

SLACK = re.compile(r"hooks\.slack(-gov)?\.com")
DISCORD = re.compile(r"((ptb|canary)\.)?discord(app)?\.com")
IN_ONE_MESSAGE = 5  # questions named; Discord takes 2,000 characters
NAMED = 3
LIVE = re.compile(r"([@:.。])(?=\S)")  # what a mention or a link needs, even one with no scheme

Event = Webhook.Event


def is_chat(webhook: Webhook) -> bool:
    return bool(SLACK.fullmatch(str(webhook)) or DISCORD.fullmatch(str(webhook)))


def body_of(webhook: Webhook, deliveries: Sequence[Delivery]) -> dict[str, Any]:
    """A chat takes several of one event at once."""
    tournament, first = webhook.tournament, deliveries[0]
    if SLACK.fullmatch(str(webhook)):
        text = _sentences(webhook, deliveries, lambda typed: escape(typed, quote=False))
        return {"text": text, "mrkdwn": False, "unfurl_links": False}
    if is_chat(webhook):
        text = _sentences(webhook, deliveries, lambda typed: re.sub(r"([\\*_~`|<>\[\]#])", r"\\\1", typed))
        return {"content": text[:2000], "allowed_mentions": {"parse": []}}
    about = {"slug": tournament.slug, "title": tournament.title, "url": link("tournament", tournament.slug)}
    return {
        "type": first.event,
        "timestamp": first.created_at.isoformat(),
        "data": {"tournament": about, **_with_names(tournament, first.data)},
    }


def _with_names(tournament: Tournament, data: dict[str, Any]) -> dict[str, Any]:
    """As they are now."""
    for field in data.keys() & {"leaders", "places"}:
        rows = [dict(row) for row in data[field]]
        entrants = tournament.entrants.filter(number__in=[row["entrant"] for row in rows])
        names = dict(entrants.values_list("number", "name"))
        for row in rows:
            row["forecaster"] = names.get(row.pop("entrant"), "Anonymous")
        data = data | {field: rows}
    return data


def _sentences(webhook: Webhook, deliveries: Sequence[Delivery], literal: Callable[[str], str]) -> str:
    def typed(text: str) -> str:
        """An invisible space breaks each mention and link, whatever the service would make of it."""
        return literal(LIVE.sub("\\1\u200b", Truncator(" ".join(text.split())).chars(150)))

    def named(rows: list[dict[str, Any]], field: str) -> list[str]:
        return [f"#{row[field]} {typed(row['forecaster'])}" for row in rows[:NAMED]]

    tournament, event = webhook.tournament, deliveries[0].event
    data = _with_names(tournament, deliveries[-1].data)
    latest = list({each.data.get("number"): each.data for each in deliveries}.values())  # of each question
    several, shown = len(latest) > 1, latest[:IN_ONE_MESSAGE]
    count = f"{len(latest):,} questions have" if several else "a question has"
    match event:
        case Event.OPENED:
            news, lines = f"{count} opened", [f"• {typed(each['title'])}" for each in shown]
        case Event.RESOLVED:
            news = f"{count} resolved"
            lines = [f"• {typed(each['title'])} → {typed(each['outcome'] or 'annulled')}" for each in shown]
        case events.UNRESOLVED:
            news = f"{count} had {'their resolutions' if several else 'its resolution'} undone"
            lines = [f"• {typed(each['title'])}" for each in shown]
        case Event.BOARD:
            news = "the odds have been updated" if data["is_lottery"] else "the leaderboard has been updated"
            lines = named(data["leaders"], "rank")
        case Event.RESULT:
            news = "the result is out" if data["version"] == 1 else "the result has been corrected"
            lines = named(data["places"], "place")
        case _:
            news, lines = "this is a test, and it has arrived", []
    address = link("tournament", tournament.slug) if several or "url" not in data else data["url"]
    return "\n".join(
        [f"{typed(tournament.title)}: {news}.", *lines, address if urlsplit(address).netloc else ""]
    )
