"""The rules of a tournament of questions, in plain words."""

from competitions.models import Tournament
from competitions.people.bots import ranks_one_entry
from competitions.tournaments.rules import bots_rule, prizes_rule
from scoring import registry


def rule_lines(tournament: Tournament) -> list[tuple[str, str]]:
    return [
        ("Deciding board", _deciding_board(tournament)),
        ("Updates", _updates(tournament)),
        ("Skipped questions", missed_rule(tournament)),
        ("To be ranked", _coverage(tournament)),
        ("Bots", _bots(tournament)),
        ("The crowd", _crowd(tournament)),
        ("Prizes", prizes_rule(tournament)),
        (
            "Privacy",
            "Other entrants never see your forecast on a question that can still take forecasts. "
            "Forecasts become public, under your name: on a public question when it resolves, and the rest "
            "with the result. So does any reasoning that you attach to one that counts. Hosts can see your "
            "forecasts, your reasoning and your e-mail address, but not your notes. Any observers can read "
            "your reasoning, and the forecast that goes with it.",
        ),
        (
            "Fair play",
            "One account a person. Hosts and observers are never ranked, and the scoring rules lock at the "
            "first cutoff or checkpoint.",
        ),
    ]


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


def _deciding_board(tournament: Tournament) -> str:
    private_alone = tournament.final_scope == Tournament.FinalScope.PRIVATE
    covered = "the private questions alone" if private_alone else "all questions, public and private"
    return (
        f"The private board decides. It covers {covered}, and stays hidden until the result is published. "
        "The public board is live, and covers resolved public questions."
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


def _coverage(tournament: Tournament) -> str:
    share = float(tournament.options["min_coverage"])
    if not share:
        return "Answer at least one of a board's questions."
    return (
        f"Answer at least {share * 100:g}% of a board's questions. Below that you get a score, but no rank."
    )


def _crowd(tournament: Tournament) -> str:
    when = Tournament.Crowd(tournament.crowd).label.lower()
    return (
        f"Entrants see the crowd's forecast: {when}. On a private question they see it only with the result. "
        "Hosts and any observers always see it. It gives more weight to those who have done best on public "
        "questions. Entrants see it once five have answered, and it moves only after five have changed. "
        "That makes it hard to work out one person's forecast, but not impossible, and the crowd can lie "
        "close to the forecast of someone who is far ahead."
    )


def _bots(tournament: Tournament) -> str:
    if not ranks_one_entry(tournament):
        return bots_rule(tournament)
    return (
        f"{bots_rule(tournament)} Of you and your bots, only one entry is ranked: the first to forecast. "
        "You can choose another on your bots' page, until the first question closes or is scored."
    )
