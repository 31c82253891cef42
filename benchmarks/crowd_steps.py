"""What the crowd's benchmark does inside a scratch site. It prints its answer as JSON."""

import json
import time
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from competitions.formats.questions.crowd.moving import move_crowds
from competitions.formats.questions.forecasts.taking import insert_forecasts
from competitions.formats.questions.resolutions import resolve_question
from competitions.models import CrowdPoint, Run, Tournament

from .simulated import SLUG, Plan


def updates() -> None:
    """[open questions, CPU seconds, seconds] for the worst of three updates, with and without weights."""
    tournament, host, found = Tournament.objects.get(slug=SLUG), User.objects.get(username="host"), []
    public = list(tournament.questions.filter(private=False))
    for resolved in [], public[:50]:
        for question in resolved:
            outcome = Plan().outcome_of(question.number)
            resolve_question(question, host=host, outcome=outcome, known_at=timezone.now(), confirmed=True)
        _move(tournament)
        asked = list(tournament.questions.filter(resolution=None).values_list("pk", flat=True))
        timings = [_update(tournament, asked, str(1_000 * len(resolved) + trial)) for trial in range(3)]
        found.append([len(asked), *max(timings)])
    print(json.dumps(found))


def _update(tournament: Tournament, asked: list[int], packed: str) -> tuple[float, float]:
    CrowdPoint.objects.update(at=timezone.now() - timedelta(minutes=2))  # so that entrants' crowds move too
    shown, now = CrowdPoint.objects.filter(for_entrants=True), timezone.now()
    before, five = shown.count(), tournament.entrants.order_by("number")[:5]
    insert_forecasts((entrant.pk, pk, packed, now, "") for entrant in five for pk in asked)
    timing = _move(tournament)
    assert shown.count() == before + len(asked)
    return timing


def _move(tournament: Tournament) -> tuple[float, float]:
    """Made as if claimed already, so that no worker takes it."""
    lease = timezone.now() + timedelta(hours=1)
    tournament.runs.filter(kind=Run.Kind.CROWD, state=Run.State.PENDING).delete()
    run = tournament.runs.create(kind=Run.Kind.CROWD, state=Run.State.RUNNING, due_at=lease)
    cpu, clock = time.process_time(), time.perf_counter()
    move_crowds(run)
    return time.process_time() - cpu, time.perf_counter() - clock
