"""A tournament's rules in plain words, made from its settings so that the two cannot differ."""

from django.contrib.humanize.templatetags.humanize import ordinal

from scoring import registry

from ..core.wording import money_texts
from ..formats.base import format_of, pages_of
from ..models import Tournament

EXPLAINED_APART = {"missed", "min_coverage"}
WALK_INS = (
    "You can join with only a nickname, which a host can change. That entry stays in your browser until you "
    "keep it in an account. It counts in no series, unless you do so before the first question closes."
)
LINKING = (
    "Unless you keep it apart, your entry here will be linked to your others in the series, so that people "
    "can tell that they are one person's. You can change that at any time."
)


def rule_lines(tournament: Tournament) -> list[tuple[str, str]]:
    """The rules as (heading, rule) pairs."""
    lines = [("Winner", _winner(tournament)), *format_of(tournament).rule_lines()]
    if tournament.domains:
        lines.append(
            ("Who can enter", f"People with a confirmed address at {' or '.join(tournament.domains)}.")
        )
    if tournament.walk_ins:
        lines.append(("Walk-ins", WALK_INS))
    if tournament.team_size > 1:
        lines.append(("Teams", _teams(tournament)))
    if tournament.groups:
        lines.append(("Groups", _groups(tournament)))
    for title in tournament.series_parts.filter(removed_at=None).values_list("series__title", flat=True):
        asked = "Anyone who entered before it was in the series is asked first."
        lines.append(("Series", f"This tournament counts towards “{title}”. {LINKING} {asked}"))
    if registry.get(tournament.mechanism).lottery:
        lines.insert(1, ("The draw", _randomness(tournament)))
    return lines


def bots_rule(tournament: Tournament) -> str:
    return f"Bots are labelled, and {'can win' if tournament.bots_can_win else 'are not ranked'}."


def prizes_rule(tournament: Tournament) -> str:
    if not tournament.prizes:
        return "None."
    places = enumerate(tournament.prizes, start=1)
    texts = money_texts(tournament.prizes, tournament.currency)
    listed = "; ".join(f"{ordinal(place)}: {texts[cents]}" for place, cents in places)
    return f"{listed}. Tied entrants share the prizes of their places equally."


def _teams(tournament: Tournament) -> str:
    words = pages_of(tournament).words
    return (
        f"Up to {tournament.team_size} people can be one entrant, with one name and one prize, and any of "
        f"them can act for it. {words.joining_a_team} If you leave one that has {words.took_part}, you "
        "cannot enter again. Teams are fixed at the deadline."
    )


def _groups(tournament: Tournament) -> str:
    who = "You can choose your group once" if tournament.entrants_choose_group else "Hosts put you in a group"
    return f"{who}. Whoever sees the board can see who is in each group. Groups decide no prize."


def _winner(tournament: Tournament) -> str:
    mechanism = pages_of(tournament).mechanism(tournament.mechanism)
    unusual = [
        f"{option.label}: {_option_text(tournament.options[option.name])}. {option.help}"
        for option in mechanism.options
        if option.name not in EXPLAINED_APART
        and tournament.options.get(option.name, option.default) != option.default
    ]
    reword = pages_of(tournament).words.reword
    return " ".join([f"{mechanism.title}. {mechanism.summary}", *map(reword, unusual)])


def _option_text(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def _randomness(tournament: Tournament) -> str:
    if tournament.randomness_source:
        return f"It is seeded by: {tournament.randomness_source}. That rests on the host's word."
    return "It is seeded by the public drand beacon, at a moment that is named when the tournament is sealed."
