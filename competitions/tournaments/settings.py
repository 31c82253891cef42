"""Creating a tournament, and changing its settings and rules."""

import logging
import re
from copy import copy
from datetime import datetime
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.crypto import get_random_string
from django.utils.text import slugify

import scoring
from scoring import registry
from scoring.options import RULE, rule_of

from ..core.errors import Conflict, Forbidden, Invalid
from ..core.times import time_zones
from ..formats.base import default_own_settings, format_named, format_of
from ..models import AuditEntry, Forecast, Series, Tournament, User
from ..people.access import NOT_A_HOST, may_create_tournaments
from ..people.addresses import can_verify_addresses, clean_domains
from ..people.group_names import clean_groups, tidy_name
from ..people.groups import follow_groups
from ..people.host_actions import ANY_STAGE, host_action
from ..people.teams import largest_team
from ..people.walk_in_conditions import check_walk_in_settings
from .amendments import apply_changes, check_fields, record_amendment
from .closes import require_future

SCORING_RULES = {
    "mechanism",
    "options",
    "final_scope",
    "crowd",
    "bots_can_win",
    "prizes",
    "currency",
    "randomness_source",
}
SHOWN_AS_RULES = SCORING_RULES | {"description", "closes_at", "team_size", "domains", "groups"}
# Those that every format stores.
SETTINGS = SHOWN_AS_RULES | {"title", "timezone", "visibility", "entry", "accent", "allow_proposals"}
SETTINGS |= {"group_label", "entrants_choose_group", "walk_ins"}

SITE_OPTIONS = {"min_coverage": 0.5}  # in a small live field, absence would otherwise pay
MOST_PRIZES = 100
LARGEST_PRIZE = 10**12

logger = logging.getLogger(__name__)


def default_mechanism(format: str) -> str:
    return format_named(format).defaults["mechanism"]


def settings_of(tournament: Tournament) -> dict[str, Any]:
    """Every setting by name. Those that belong to another format have their defaults."""
    shared = {name: getattr(tournament, name) for name in SETTINGS}
    return shared | default_own_settings() | format_of(tournament).own_settings()


def free_slug(title: str) -> str:
    """A slug from the title and a few random letters, so that nobody can guess an unlisted one's address."""
    stem = slugify(title)[:50].strip("-_") or "tournament"
    return f"{stem}-{get_random_string(6, 'abcdefghjkmnpqrstuvwxyz23456789')}"


def require_may_host(user: User) -> None:
    if not may_create_tournaments(user):
        raise Forbidden("may_not_host", "Ask an administrator of this site for the right to host.")


def create_tournament(
    *,
    host: User | None,
    slug: str,
    simulated: bool = False,
    importing_at: datetime | None = None,
    format: str = Tournament.Format.QUESTIONS,
    **settings: Any,
) -> Tournament:
    """Check and store a new tournament. With no `host`, as from a command, only administrators host it."""
    if host is not None:
        require_may_host(host)
    own = _take_own_settings(settings)
    _tidy_groups(settings)
    settings["options"] = clean_options(SITE_OPTIONS | settings.get("options", {}))
    settings["domains"] = _verifiable(settings.get("domains", []))
    settings = format_named(format).defaults | settings
    tournament = Tournament(
        slug=slug, simulated=simulated, importing_at=importing_at, format=format, **settings
    )
    _check(tournament)
    require_future(tournament.closes_at)
    taken = Conflict("slug_taken", f"There is already a tournament at “{slug}”.", item="slug")
    try:
        with transaction.atomic():
            # People pass an address on by mouth, so letter case cannot be what tells two apart.
            if Tournament.objects.filter(slug__iexact=slug).exists():
                raise taken
            tournament.save()
            format_of(tournament).save_own_settings(own)
            if host is not None:
                tournament.hosts.create(user=host)
            AuditEntry.objects.create(tournament=tournament, host=host, action="create tournament")
    except IntegrityError:
        raise taken from None
    return tournament


def update_tournament(tournament: Tournament, *, host: User, **settings: Any) -> None:
    own = _take_own_settings(settings)
    _tidy_groups(settings)
    with host_action(tournament, by=host, action="change settings", stages=ANY_STAGE) as entry:
        if "options" in settings:
            # An option that is newer than the tournament has had its default all along.
            tournament.options = clean_options(tournament.installed_options)
            settings["options"] = clean_options(tournament.options | settings["options"])
        if settings.get("domains", tournament.domains) != tournament.domains:
            settings["domains"] = _verifiable(settings["domains"])
        before = copy(tournament)
        changes = apply_changes(tournament, settings)
        own_now = format_of(tournament).own_settings()
        changing = changes.keys() | {name for name, now in own_now.items() if own.get(name, now) != now}
        if (locked := sorted(changing & scoring_rules(tournament))) and rules_locked(before):
            message = "The scoring rules locked at the first cutoff, checkpoint or submission."
            raise Conflict("rules_locked", message, item=locked[0])
        _check(tournament)
        if tournament.team_size < before.team_size and tournament.team_size < largest_team(tournament):
            raise Conflict("team_too_large", "A team already has more members than that.", item="team_size")
        if "closes_at" in changes and tournament.sealed_at:
            raise Conflict(
                "wrong_stage", "Forecasting ended when the tournament was sealed.", item="closes_at"
            )
        format_of(tournament).follow_settings(before, changes.keys(), host)
        follow_groups(tournament, before.groups)
        if "visibility" in changes and tournament.visibility == Tournament.Visibility.LISTED:
            Series.objects.filter(parts__tournament=tournament, parts__removed_at=None).update(
                was_listed=True
            )
        tournament.save(update_fields=list(changes))
        shown = {name: change for name, change in changes.items() if name in SHOWN_AS_RULES}
        shown |= format_of(tournament).save_own_settings(own)
        entry.details = changes | shown
        if shown and tournament.entrants.filter(NOT_A_HOST).exists():
            record_amendment(tournament, None, shown)


def may_delete(tournament: Tournament) -> bool:
    """Whether a tournament can be deleted. A sealed one cannot, unless simulated: entrants hold receipts."""
    return tournament.simulated or not tournament.sealed_at


@transaction.atomic
def delete_tournament(tournament: Tournament, *, host: User) -> None:
    with host_action(tournament, by=host, action="delete tournament", stages=ANY_STAGE):
        if not may_delete(tournament):
            raise Conflict("wrong_stage", "This tournament has been sealed. Make it members-only instead.")
    Forecast.objects.filter(question__tournament=tournament).delete()
    tournament.delete()
    # Its audit log has gone with it.
    logger.warning("User %s deleted the tournament %s", host.pk, tournament.slug)


def clean_options(options: dict[str, Any]) -> dict[str, Any]:
    try:
        return registry.clean_options(options)
    except scoring.BadOption as error:
        raise Invalid("bad_option", str(error), item=error.option) from None


def scoring_rules(tournament: Tournament) -> set[str]:
    """The names of the settings that lock."""
    return SCORING_RULES | format_of(tournament).own_scoring_rules


def rules_locked(tournament: Tournament) -> bool:
    """Whether the scoring rules have locked.

    Tell only hosts: it can show that a private question resolved.
    """
    return bool(tournament.sealed_at) or format_of(tournament).scoring_has_begun()


def work_count(tournament: Tournament) -> int:
    """How many forecasts or submissions it has."""
    return format_of(tournament).work().count()


def require_supported_kinds(tournament: Tournament, kinds: set[Any]) -> None:
    """Refuse a kind of question or target that the scoring options cannot serve."""
    try:
        registry.check_kinds(tournament.mechanism, tournament.installed_options, kinds)
    except scoring.BadOption as error:
        raise Invalid("unsupported_kind", str(error), item="kind") from None


def _take_own_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Remove and return those that belong to a single format."""
    own = {name: settings.pop(name) for name in default_own_settings() if name in settings}
    assert settings.keys() <= SETTINGS
    return own


def _tidy_groups(settings: dict[str, Any]) -> None:
    if "groups" in settings:
        settings["groups"] = clean_groups(settings["groups"])
    if "group_label" in settings:
        settings["group_label"] = tidy_name(settings["group_label"])


def _verifiable(domains: list[str]) -> list[str]:
    if domains and not can_verify_addresses():
        message = (
            "This site cannot confirm addresses, so nobody could enter. It needs mail or single sign-on."
        )
        raise Conflict("cannot_verify", message, item="domains")
    return clean_domains(domains)


def _check(tournament: Tournament) -> None:
    mechanism = registry.mechanisms().get(tournament.mechanism)
    if mechanism is None or not mechanism.can_be_official:
        names = ", ".join(name for name, known in registry.mechanisms().items() if known.can_be_official)
        raise Invalid("bad_mechanism", f"Choose the official mechanism: one of {names}.", item="mechanism")
    check_fields(tournament)
    format_of(tournament).check_settings()
    check_walk_in_settings(tournament)
    if tournament.shows_open_crowd and mechanism.copying_pays:
        safe = " or ".join(each.title for each in registry.mechanisms().values() if not each.copying_pays)
        raise Invalid(
            "crowd_can_be_copied",
            f"Under {mechanism.title}, copying the crowd raises an entrant's chance of winning, so it "
            f"cannot be shown on open questions. Show it later, or choose {safe}.",
            item="crowd",
        )
    # Standard stands in for a mechanism that refuses a board, and must then rank as the result will.
    if rule_of(tournament.options) == "log" and RULE not in mechanism.options:
        takers = ", ".join(each.title for each in registry.mechanisms().values() if RULE in each.options)
        message = f"{mechanism.title} cannot use the log rule. Choose the rule brier, or one of {takers}."
        raise Invalid("bad_option", message, item="rule")
    try:
        registry.check_kinds(mechanism, tournament.installed_options, ())
    except scoring.BadOption as error:
        raise Invalid("bad_option", str(error), item=error.option) from None
    if tournament.timezone not in time_zones():
        raise Invalid("bad_timezone", "Give a time zone such as Europe/Paris or UTC.", item="timezone")
    if not re.fullmatch("(#[0-9a-fA-F]{6})?", tournament.accent):
        raise Invalid("bad_colour", "Give a colour such as #1f6b47.", item="accent")
    prizes = tournament.prizes
    if len(prizes) > MOST_PRIZES or not all(
        type(cents) is int and 0 <= cents <= LARGEST_PRIZE for cents in prizes
    ):
        raise Invalid(
            "bad_prizes", f"Give up to {MOST_PRIZES} prizes, none negative or absurdly large.", item="prizes"
        )
