from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from html import unescape

import nh3
from django import template
from django.conf import settings
from django.shortcuts import resolve_url
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, linebreaks
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator
from django.utils.timesince import timeuntil
from markdown_it import MarkdownIt

from scoring.mechanism import Mechanism

from ..core import wording
from ..core.conf import setting
from ..core.glossary import words_in
from ..core.http import full_url as full_url_of
from ..core.kept_values import kept_values
from ..formats.base import pages_of
from ..formats.capacity import entrant_cap
from ..formats.pages import Tab
from ..models import Amendment, AuditEntry, Question, Tournament
from ..notifications.webhooks.hooks import failing_messages
from ..people.access import Access, profile_of
from ..people.entry import is_too_late_to_enter
from ..people.teams import loses_teams_by_answering
from ..tournaments.field_wording import Detail
from ..tournaments.log_wording import Line, LogReader
from ..tournaments.rules import rule_lines

register = template.Library()

# No images: one on another site would tell that site who is reading.
MARKDOWN = MarkdownIt("js-default").disable("image")
# Anyone can write reasoning, and a reference repeats its whole address at each use.
REASONING = MarkdownIt("js-default").disable(["image", "reference"])
MOST_MARKS = 300  # brackets and table bars: thousands take a second to read

register.filter("when", wording.when)
register.filter("to_the_second", lambda moment: wording.when(moment, "H:i:s"))
register.filter("entrant_cap", entrant_cap)
register.filter("too_late_to_enter", is_too_late_to_enter)
register.filter("profile", profile_of)
register.filter("loses_teams_by_answering", loses_teams_by_answering)
register.filter("rule_lines", rule_lines)
register.filter("webhooks_fail", lambda tournament: failing_messages(tournament).exists())


@register.simple_tag
def sign_in_url() -> str:
    return resolve_url(settings.LOGIN_URL)


@register.simple_tag
def site_name() -> str:
    return setting("SITE_NAME")


@register.simple_tag(takes_context=True)
def full_url(context: template.Context, path: str) -> str:
    return full_url_of(context["request"], path)


@register.simple_tag(takes_context=True)
def kept(context: template.Context, route: str = "", *arguments: object) -> Mapping[str, object]:
    """For a form that is written out by hand: what was typed before it was turned away."""
    action = reverse(f"competitions:{route}", args=arguments) if route else ""
    return kept_values(context["request"], action).dict()


@register.simple_tag(takes_context=True)
def tab(context: template.Context, label: str, address: str, within: str = "") -> SafeString:
    """A navigation link, marked when it is this page, or when this page's address starts with `within`."""
    here = context["request"].path
    current = here == address or (bool(within) and here.startswith(within))
    return format_html('<a href="{}"{}>{}</a>', address, mark_safe(' aria-current="page"' * current), label)


@register.simple_tag(takes_context=True)
def tournament_tabs(context: template.Context, access: Access) -> SafeString:
    tournament, pages = access.tournament, pages_of(access.tournament)
    tabs = [
        (Tab("Overview", "tournament", subpages=None), True),
        (Tab("Live", "live"), tournament.is_live_round and access.can_forecast and not tournament.sealed_at),
        (pages.entering_tab, pages.shows_entering_tab(access)),
        (Tab("Leaderboard", "leaderboard"), True),
        *((each, True) for each in pages.more_tabs),
        (Tab("Discussion", "discussion"), True),
        (Tab("Result", "result"), tournament.sealed_at is not None),
        (Tab("My record", "own_record", subpages=None), access.is_member),
        (
            Tab("Team", "team", subpages=None),
            access.is_member and tournament.team_size > 1 and not access.is_walk_in,
        ),
        (Tab("Rules", "rules"), True),
        (Tab("Host console", "console"), access.is_host),
    ]
    return _links(context, tournament, [each for each, wanted in tabs if wanted])


@register.simple_tag(takes_context=True)
def console_tabs(context: template.Context, tournament: Tournament) -> SafeString:
    tabs = [
        pages_of(tournament).console_tab,
        Tab("Entrants", "roster"),
        Tab("Invitations", "invitations"),
        Tab("Share", "share"),
        Tab("Publish", "publish"),
        Tab("Settings", "settings"),
    ]
    return _links(context, tournament, tabs)


@register.simple_tag(takes_context=True)
def minor_console_tabs(context: template.Context, tournament: Tournament) -> SafeString:
    tabs = [
        Tab("Comments", "moderate"),
        Tab("Mail", "announce"),
        Tab("Webhooks", "webhooks"),
        *pages_of(tournament).more_console_tabs,
        Tab("Runs", "runs"),
        Tab("Audit log", "audit_log"),
    ]
    return _links(context, tournament, tabs)


def _links(context: template.Context, tournament: Tournament, tabs: list[Tab]) -> SafeString:
    pages, links = pages_of(tournament), []
    for each in tabs:
        address = pages.address(each.route)
        within = "" if each.subpages is None else address + each.subpages
        links.append(tab(context, each.label, address, within))
    return mark_safe("\n".join(links))


@register.filter
def word(tournament: Tournament, name: str) -> str:
    """One of its format's `Words`."""
    return getattr(pages_of(tournament).words, name)


@register.filter
def reworded(text: str, tournament: Tournament) -> str:
    """The site's own text, with the nouns of this tournament's format."""
    return pages_of(tournament).words.reword(text)


@register.filter
def how_it_works(mechanism: Mechanism, tournament: Tournament) -> str:
    return pages_of(tournament).how_it_works(mechanism.name)


@register.filter
def format_part(tournament: Tournament, name: str) -> list[str]:
    """For `include`: its format's own version of a template, or else the shared one."""
    return pages_of(tournament).templates(name)


@register.simple_block_tag(takes_context=True)
def explaining(context: template.Context, content: str) -> str:
    """The page, and under it the meaning of each of the site's own words that it uses."""
    words = words_in(content)
    if tournament := context.get("tournament") or context.get("planned"):
        own = pages_of(tournament).words
        words = [(word, own.meanings.get(word) or own.reword(text), name) for word, text, name in words]
    return content + render_to_string("competitions/parts/words.html", {"words": words})


@register.filter
def time_left(moment: datetime) -> str:
    return (
        timeuntil(moment, timezone.now(), depth=1)
        if moment - timezone.now() > timedelta(minutes=1)
        else "under a minute"
    )


@register.filter
def total_prize(tournament: Tournament) -> str:
    total = sum(tournament.prizes)
    return wording.money_texts([total], tournament.currency)[total] if total else ""


@register.filter
def markdown(text: str, reader: MarkdownIt = MARKDOWN) -> SafeString:
    return mark_safe(nh3.clean(reader.render(text), link_rel="nofollow noopener noreferrer"))


@register.filter
@lru_cache(maxsize=256)
def excerpt(text: str, length: int = 200) -> str:
    """The start of some Markdown's first paragraph, as plain text."""
    blocks = MARKDOWN.render(text[: 5 * length]).partition("</p>")[0]
    plain = unescape(nh3.clean(blocks, tags=set()))
    return Truncator(" ".join(plain.split())).chars(length)


@register.filter
def reasoning(text: str) -> SafeString:
    is_costly = text.count("[") + text.count("|") > MOST_MARKS
    return mark_safe(linebreaks(text, autoescape=True)) if is_costly else markdown(text, REASONING)


@register.filter
def percent(share: float, digits: int = 0) -> str:
    return f"{share:.{digits}%}"


@register.filter
def forecast_on(units: Sequence[int], question: Question) -> str:
    return question.shape.forecast_text(units)


@register.filter
def outcome_on(outcome: str, question: Question) -> str:
    return question.shape.outcome_text(outcome)


@register.filter
def roughly_on(units: Sequence[int], question: Question) -> str:
    return question.shape.rows_text(units)


@register.filter
def audit_lines(entries: Iterable[AuditEntry], tournament: Tournament) -> list[Line]:
    return LogReader(tournament, list(entries)).lines()


@register.filter
def with_details(
    amendments: Iterable[Amendment], tournament: Tournament
) -> list[tuple[Amendment, list[Detail]]]:
    reader = LogReader(tournament)
    return [(amendment, reader.amended(amendment)) for amendment in amendments]


@register.filter
def chance(share: float, figures: int = 3) -> str:
    """A chance as a percentage, to significant figures, since in a large field every chance is small."""
    return f"{Decimal(f'{100 * share:.{figures}g}'):f}%" if share >= 1e-8 else "under 0.000001%"


@register.filter
def points(distance: float) -> str:
    """A distance between forecasts, in points of probability."""
    return f"{100 * distance:.1f}"
