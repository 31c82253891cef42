"""A tournament's rules in plain words, made from its settings so that the two cannot differ."""

from django.contrib.humanize.templatetags.humanize import ordinal

from scoring import registry

from ..core.wording import money_texts
from ..models import Tournament
from ..people.bots import ranks_one_entry

EXPLAINED_APART = {"missed", "min_coverage"}


def rule_lines(tournament: Tournament) -> list[tuple[str, str]]:
    """(heading, rule) pairs."""
    lines = [
        ("Winner", _winner(tournament)),
        ("Deciding board", _deciding_board(tournament)),
        ("Updates", _updates(tournament)),
        ("Skipped questions", missed_rule(tournament)),
        ("To be ranked", _coverage(tournament)),
        ("Bots", _bots(tournament)),
        ("The crowd", _crowd(tournament)),
        ("Prizes", _prizes(tournament)),
        (
            "Privacy",
            "Other entrants never see your forecast on a question that can still take forecasts. "
            "Forecasts become public, under your name: on a public question when it resolves, and the rest "
            "with the result. So does any reasoning that you attach to one that counts. Hosts can see your "
            "forecasts, your reasoning and your e-mail address, but not your notes.",
        ),
        (
            "Fair play",
            "One account a person. Hosts and observers are never ranked, and the scoring rules lock at the "
            "first cutoff or checkpoint.",
        ),
    ]
    if tournament.is_test_set:
        lines = [lines[0], *_test_set(tournament), *(line for line in lines if line[0] in ("Bots", "Prizes"))]
    if tournament.domains:
        lines.append(
            ("Who can enter", f"People with a confirmed address at {' or '.join(tournament.domains)}.")
        )
    if tournament.team_size > 1:
        lines.append(("Teams", _teams(tournament)))
    if registry.get(tournament.mechanism).lottery:
        lines.insert(1, ("The draw", _randomness(tournament)))
    return lines


def missed_rule(tournament: Tournament, *, only_binary: bool = False) -> str:
    if not registry.get(tournament.mechanism).rests_on_losses:
        return "A skipped question adds nothing to your score."
    if tournament.options["missed"] == "field":
        return "A skipped question costs you the average loss of those who answered it."
    if only_binary:
        return "A skipped question counts as 50%."
    return (
        "A skipped question counts as 50%, as equal shares of its options, or as the middle of its range. "
        "A skipped distribution is spread evenly over its range."
    )


def _test_set(tournament: Tournament) -> list[tuple[str, str]]:
    covered = "the private rows" if tournament.final_scope == Tournament.FinalScope.PRIVATE else "all rows"
    return [
        (
            "Submissions",
            f"Up to {tournament.test_set.daily_submissions} a day, from midnight, {tournament.timezone} "
            "time. Each gets its public score at once: its mean squared error on the public rows, with any "
            "numbers as shares of their range. A file that is refused is not counted.",
        ),
        (
            "Your final",
            "One submission is your final, and you can choose it until the deadline. Otherwise it is the one "
            "with your best public score, and the latest of equals.",
        ),
        (
            "Deciding board",
            f"The private board decides. It scores the finals on {covered}, and stays hidden until the "
            "result is published. The public board shows each entrant's best public score.",
        ),
        (
            "Privacy",
            "Your final's predictions become public with the result, as do the targets. Hosts can see your "
            "e-mail address.",
        ),
        (
            "Fair play",
            "One account a person. Hosts are never ranked, and the scoring rules lock at the first "
            "submission.",
        ),
    ]


def _bots(tournament: Tournament) -> str:
    rule = f"Bots are labelled, and {'can win' if tournament.bots_can_win else 'are not ranked'}."
    if tournament.is_test_set:
        return f"{rule} You and your bots share one daily limit and one final."
    if ranks_one_entry(tournament):
        return (
            f"{rule} Of you and your bots, only one entry is ranked: the first to forecast. "
            "You can choose another on your bots' page, "
            "until the first question closes or is scored."
        )
    return rule


def _teams(tournament: Tournament) -> str:
    return (
        f"Up to {tournament.team_size} people can be one entrant, with one name and one prize, and any of "
        "them can act for it. Join a team before you forecast or submit. If you leave one that has, you "
        "cannot enter again. Teams are fixed at the deadline."
    )


def _updates(tournament: Tournament) -> str:
    cutoff = "A question's cutoff is its close, or when the outcome became known if that is earlier."
    if tournament.checkpoints == 1:
        return f"Change a forecast as often as you like. Your last one before the cutoff counts. {cutoff}"
    return (
        f"Being right early counts. Each question has {tournament.checkpoints} checkpoints, evenly spaced "
        "from its opening to its close, and your latest forecast is scored at each. One that passes before "
        f"your first forecast counts as skipped. {cutoff} Checkpoints after it count for nobody, so "
        "give your chance supposing that the question is still open at the next one."
    )


def _crowd(tournament: Tournament) -> str:
    when = Tournament.Crowd(tournament.crowd).label.lower()
    return (
        f"Entrants see the crowd's forecast: {when}. On a private question they see it only with the result. "
        "Hosts and any observers can see it sooner. The live crowd is a median of at least five entrants, "
        "and moves only after five have changed. That makes it hard to work out one person's forecast, but "
        "not impossible."
    )


def _winner(tournament: Tournament) -> str:
    mechanism = registry.get(tournament.mechanism)
    unusual = [
        f"{option.label}: {_option_text(tournament.options[option.name])}. {option.help}"
        for option in mechanism.options
        if option.name not in EXPLAINED_APART
        and tournament.options.get(option.name, option.default) != option.default
    ]
    return " ".join([f"{mechanism.title}. {mechanism.summary}", *unusual])


def _option_text(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def _deciding_board(tournament: Tournament) -> str:
    private_alone = tournament.final_scope == Tournament.FinalScope.PRIVATE
    covered = "the private questions alone" if private_alone else "all questions, public and private"
    return (
        f"The private board decides. It covers {covered}, and stays hidden until the result is published. "
        "The public board is live, and covers resolved public questions."
    )


def _coverage(tournament: Tournament) -> str:
    share = float(tournament.options["min_coverage"])
    if not share:
        return "Answer at least one of a board's questions."
    return (
        f"Answer at least {share * 100:g}% of a board's questions. Below that you get a score, but no rank."
    )


def _prizes(tournament: Tournament) -> str:
    if not tournament.prizes:
        return "None."
    places = enumerate(tournament.prizes, start=1)
    texts = money_texts(tournament.prizes, tournament.currency)
    listed = "; ".join(f"{ordinal(place)}: {texts[cents]}" for place, cents in places)
    return f"{listed}. Tied entrants share the prizes of their places equally."


def _randomness(tournament: Tournament) -> str:
    if tournament.randomness_source:
        return f"It is seeded by: {tournament.randomness_source}. That rests on the host's word."
    return "It is seeded by the public drand beacon, at a moment that is named when the forecasts are sealed."
