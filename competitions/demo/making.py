"""The run that makes the simulated tournaments. It works in steps, so it holds up no other work."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth import get_user_model
from django.db import transaction
from django.utils import timezone

from ..formats.questions.crowd.pooling import replay
from ..formats.questions.imports import import_tournament
from ..formats.submissions.data_uploads import add_file
from ..formats.submissions.files.submission import read_submission
from ..formats.submissions.solutions import put_solution
from ..jobs.runs import finishing, postpone, queue_run, queue_scoring
from ..models import CrowdPoint, Run, Tournament
from ..models.boards import INTEGERS
from ..people.entry import next_number
from ..publishing.checklist import Checklist
from ..publishing.publication import request_publication
from ..publishing.reviews import start_review
from ..publishing.sealing import request_seal
from ..tables.source import ReadOptions
from ..tournaments.settings import create_tournament
from . import simulation

FINISHED = "demo-cup"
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
    makers: list[Callable[[datetime], None]] = [_test_set, _finished, _season]
    for made in range(run.arguments.get("made", 0), len(makers)):
        with transaction.atomic():
            makers[made](now)
            run.arguments["made"] = made + 1
            run.save(update_fields=["arguments"])
    cup = Tournament.objects.filter(slug=FINISHED, simulated=True, published_at=None).first()
    if cup and run.attempts < MOST_STEPS:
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


def _finished(now: datetime) -> None:
    about = "A finished tournament. See who won, why, and who would have won by other rules."
    import_tournament(
        FINISHED,
        simulation.finished(now),
        title="The Harvest Cup (simulated)",
        description=about + MADE_UP,
        mechanism="blend",
        prizes=[50_000, 25_000, 10_000],
        **SHOWN,
    )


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
        "A Kaggle-style competition. Learn from `train.csv`, and predict which berries in `test.csv` ripened."
    )
    tournament = create_tournament(
        host=None,
        slug="demo-berries",
        format=Tournament.Format.TEST_SET,
        title="Which Berries Ripen? (simulated)",
        description=about + MADE_UP,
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
                data=cells.astype(INTEGERS).tobytes(),
            )
    queue_scoring(tournament, public=True)
