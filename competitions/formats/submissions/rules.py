"""The rules of a test set, in plain words."""

from competitions.models import Tournament
from competitions.tournaments.rules import bots_rule, prizes_rule
from scoring.metrics import BRIER

SEVERAL_TARGETS = "With several target columns, the score is the mean over them."
MADE_PUBLIC = "Your finals' predictions become public with the result, as do the targets. "
HOSTS_SEE = "Hosts can see your e-mail address, and every submission with its description."
ROUNDS = (
    "Rounds",
    "After the deadline the private targets are released in rounds, for good. From the first round, the "
    "public board scores the finals on those released so far, and anyone can see how each did on them.",
)
SECRET_TARGETS = (
    "Secret targets",
    "The targets stay secret even after the result, so that the hosts can use them again. You will see the "
    "final board, but only hosts can have the bundle that checks it, or see a score row by row.",
)


def rule_lines(tournament: Tournament) -> list[tuple[str, str]]:
    test_set, metric = tournament.test_set, tournament.test_set.ranked_by
    covered = "the private rows" if tournament.final_scope == Tournament.FinalScope.PRIVATE else "all rows"
    scored = f"{metric.title}. {metric.formula} {SEVERAL_TARGETS}"
    if metric.name == BRIER:
        scored = f"Squared error (the Brier score). {metric.formula}"
    return [
        ("Metric", f"{scored} {metric.direction}"),
        ("What you upload", f"A file with a row for every id. {metric.uploads}"),
        (
            "Submissions",
            f"Up to {test_set.daily_submissions} a day, from midnight, {tournament.timezone} time. Each gets "
            "its score on the public rows at once, if there are any. A file that is refused is not counted.",
        ),
        _finals_rule(test_set.finals, covered),
        (
            "Deciding board",
            f"The private board decides. It scores the finals on {covered}, and stays hidden until the "
            "result is published. The public board shows each entrant's best public score.",
        ),
        *[ROUNDS] * test_set.targets_in_rounds,
        *[SECRET_TARGETS] * test_set.secret_targets,
        *[_late_rule(test_set.secret_targets)] * test_set.late_submissions,
        ("Privacy", MADE_PUBLIC * (not test_set.secret_targets) + HOSTS_SEE),
        (
            "Fair play",
            "One account a person. Hosts are never ranked, and the scoring rules lock at the first "
            "submission.",
        ),
        (
            "Bots",
            f"{bots_rule(tournament)} You and your bots share one daily limit and one set of finals.",
        ),
        ("Prizes", prizes_rule(tournament)),
    ]


def _late_rule(secret_targets: bool) -> tuple[str, str]:
    shown = (
        "Only hosts see its private score."
        if secret_targets
        else "You see its private score once the result is published."
    )
    return (
        "Late submissions",
        "After the deadline you can still submit, within the daily limit. A late submission is scored and "
        f"marked as late, and is never a final or on a board. {shown}",
    )


def _finals_rule(finals: int, covered: str) -> tuple[str, str]:
    latest = "The latest of equals goes first, so with no public rows it is your latest."
    if finals == 1:
        chosen = "One submission is your final, and you can choose it until the deadline."
        return "Your final", f"{chosen} Otherwise it is the one with your best public score. {latest}"
    return (
        "Your finals",
        f"Up to {finals} submissions are your finals, and the best of them on {covered} counts. You can "
        "choose them until the deadline. Each place that you leave goes to your next best public score. "
        + latest,
    )
