"""The rules of a test set, in plain words."""

from competitions.models import Tournament
from competitions.tournaments.rules import bots_rule, prizes_rule


def rule_lines(tournament: Tournament) -> list[tuple[str, str]]:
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
        ("Bots", f"{bots_rule(tournament)} You and your bots share one daily limit and one final."),
        ("Prizes", prizes_rule(tournament)),
    ]
