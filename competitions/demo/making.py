"""The run that makes the simulated tournaments. It works in steps, so it holds up no other work."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth import get_user_model
from django.db import transaction
from django.utils import timezone

from ..formats.questions.crowd.pooling import replay
from ..formats.questions.imports import import_tournament
from ..formats.questions.writing import add_questions
from ..formats.submissions.data_uploads import add_file
from ..formats.submissions.files.submission import read_submission
from ..formats.submissions.solutions import put_solution
from ..jobs.runs import finishing, postpone, queue_run, queue_scoring
from ..models import CrowdPoint, Run, Tournament
from ..people.entry import next_number
from ..publishing.checklist import Checklist
from ..publishing.publication import request_publication
from ..publishing.reviews import start_review
from ..publishing.sealing import request_seal
from ..series.hosting import create_series
from ..tables.source import ReadOptions
from ..tournaments.presets import PRESETS
from ..tournaments.settings import create_tournament
from . import live_round, simulation

SERIES = "demo-cups"
LIVE_SETTINGS = dict(PRESETS["live"].settings)
LIVE_SETTINGS["options"] = {name: LIVE_SETTINGS.pop(name) for name in ("missed", "min_coverage")}
SHOWN: dict[str, Any] = {
    "simulated": True,
    "visibility": Tournament.Visibility.LISTED,
    "entry": Tournament.Entry.OPEN,
}
MADE_UP = "\n\nEverything here is **simulated**. A host can delete it under *Host console → Settings*."
MOST_STEPS = 600  # about one a second
DAY = timedelta(days=1)


def queue_demo() -> None:
    """Queue the demo, but only on a site with no users, tournaments or runs yet."""
    if not any(model._default_manager.exists() for model in (get_user_model(), Tournament, Run)):
        queue_run(Run.Kind.DEMO, None)


def demo_is_coming() -> bool:
    return Run.objects.filter(kind=Run.Kind.DEMO, state__in=[Run.State.PENDING, Run.State.RUNNING]).exists()


def make_demo(run: Run) -> None:
    now = timezone.now().replace(minute=0, second=0, microsecond=0)
    makers: list[Callable[[datetime], None]] = [_cups, _test_set, _season, _live_round]
    for made in range(run.arguments.get("made", 0), len(makers)):
        with transaction.atomic():
            makers[made](now)
            run.arguments["made"] = made + 1
            run.save(update_fields=["arguments"])
    cups = Tournament.objects.filter(series_parts__series__slug=SERIES, simulated=True, published_at=None)
    if cups and run.attempts < MOST_STEPS:
        for cup in cups:
            _towards_a_result(cup)
        postpone(run, "", timezone.now())
        return
    with finishing(run):
        pass


def _season(now: datetime) -> None:
    about = "A season in progress, with a live crowd, in which being right early counts. Join it, or watch."
    tournament = import_tournament(
        "demo",
        simulation.season(now),
        title="Briar Patch Weather (simulated)",
        description=about + MADE_UP,
        mechanism="standard",
        crowd=Tournament.Crowd.ALWAYS,
        closes_at=now + 90 * DAY,
        prizes=[30_000, 15_000, 5_000],
        **SHOWN,
    )
    # What the live crowd would have said each day, had the site been running.
    days = {
        question: [
            at for day in range(2, 71) if (at := question.opens_at + day * DAY) < min(now, question.closes_at)
        ]
        for question in tournament.questions.all()
        if question.opens_at and question.closes_at
    }
    said = replay(tournament, days, lambda: None)
    CrowdPoint.objects.bulk_create(
        CrowdPoint(question=question, at=at, **each) for question, at, each in said
    )


def _cups(now: datetime) -> None:
    cups = [
        import_tournament(
            slug,
            simulation.cup(events, entrants, now - days_ago * DAY),
            title=f"The {name} Cup (simulated)",
            description=f"An earlier round of the same series as the Harvest Cup.{MADE_UP}",
            mechanism="standard",
            **SHOWN,
        )
        for slug, name, events, entrants, days_ago in (
            ("demo-spring", "Spring", simulation.SPRING, 24, 210),
            ("demo-summer", "Summer", simulation.SUMMER, 28, 120),
        )
    ]
    about = "A finished tournament. See who won, why, and who would have won by other rules."
    harvest = import_tournament(
        "demo-cup",
        simulation.cup(simulation.HARVEST, 32, now - 30 * DAY),
        title="The Harvest Cup (simulated)",
        description=about + MADE_UP,
        mechanism="blend",
        prizes=[50_000, 25_000, 10_000],
        **SHOWN,
    )
    create_series(
        host=None,
        slug=SERIES,
        tournaments=[*cups, harvest],
        title="The Briar Patch Cups (simulated)",
        description="Everything here is **simulated**. The series goes when its last cup is deleted.",
        best=2,
    )


def _live_round(now: datetime) -> None:
    """It is unlisted, as a live round is, so the front page shows it only to administrators."""
    about = (
        "A live round that is ready to present. Its questions stay hidden until the presenter reaches them."
        "\n\nIt has no entrants until your room joins. A host can delete it under *Host console → Settings*."
    )
    tournament = create_tournament(
        host=None,
        slug="demo-live",
        simulated=True,
        title="Ask the Room (a demo)",
        description=about,
        **LIVE_SETTINGS,
    )
    add_questions(tournament, live_round.QUESTIONS, host=None, draft=True)


def _towards_a_result(cup: Tournament) -> None:
    if cup.runs.filter(finished_at=None).exclude(kind__in=[Run.Kind.ANALYSIS, Run.Kind.CROWD]).exists():
        return
    checklist = Checklist(cup)
    if cup.stage == Tournament.Stage.SEALED:
        request_publication(cup, host=None)
    elif checklist.review_state != "current":
        start_review(cup, host=None)
    elif not checklist.obstacles:
        request_seal(cup, host=None)


@transaction.atomic
def _test_set(now: datetime) -> None:
    about = (
        "A Kaggle-style competition, ranked by AUC. "
        "Learn from `train.csv`, and predict which berries in `test.csv` ripened."
    )
    tournament = create_tournament(
        host=None,
        slug="demo-berries",
        format=Tournament.Format.TEST_SET,
        title="Which Berries Ripen? (simulated)",
        description=about + MADE_UP,
        metric="auc",
        mechanism="standard",
        closes_at=now + 60 * DAY,
        team_size=3,
        **SHOWN,
    )
    files = simulation.test_set()
    solution = put_solution(tournament, files.solution, host=None, options=ReadOptions())
    for file in files.data_files:
        add_file(tournament, file, host=None)
    for name, tries in files.submissions:
        entrant = tournament.entrants.create(number=next_number(tournament), name=name, claimable=True)
        for number, file in enumerate(tries, 1):
            cells = read_submission(file, solution, ReadOptions())
            entrant.submissions.create(
                number=number,
                made_at=now - DAY * (len(tries) - number) - DAY * entrant.number / 7,
                public_loss=solution.scored.public_loss(cells),
                data=cells.astype(solution.scored.dtype).tobytes(),
            )
    queue_scoring(tournament, public=True)
