"""A simulated competition, played inside a scratch site. Each step is a process, and prints JSON."""

import json
import time
from datetime import timedelta
from functools import partial

import numpy as np
from django.contrib.auth.models import User
from django.utils import timezone

import scoring
from competitions.boards.sheets import current_sheet
from competitions.boards.terms import terms_by_scope
from competitions.formats.submissions.deadline import note_deadline, open_private_board
from competitions.formats.submissions.solutions import put_solution
from competitions.jobs.runs import queue_scoring
from competitions.models import Run, Submission, Tournament
from competitions.publishing.archives import archived
from competitions.tables.source import ReadOptions, Source
from competitions.tournaments.settings import create_tournament
from scoring.grid import SCALE
from scoring.results import Bundle, verify
from tests import publishing
from tests.factories import host_of, work

from .seeding import account, credentials, enter
from .simulated import solution_text
from .timing import best_time, best_times, peak_bytes

PUBLIC_SHARE = 0.3


def seed(slug: str, rows: int, entrants: int, username: str = "") -> None:
    """Each entrant has one submission. The first has an account, whose credentials are printed."""
    rng, host = np.random.default_rng(0), account(f"{slug}-host", True)
    user = User.objects.get(username=username) if username else account(f"{slug}-entrant")
    tournament = _create(slug, host)
    chances = rng.uniform(0.05, 0.95, rows)
    usages = np.where(rng.random(rows) < PUBLIC_SHARE, "Public", "Private")
    lines = (f"{row},{rng.random() < chance:d},{usages[row]}" for row, chance in enumerate(chances.tolist()))
    file = Source("solution.csv", "\n".join(["id,target,Usage", *lines]).encode())
    solution = put_solution(tournament, file, host=host, options=ReadOptions()).scored
    for entrant in enter(tournament, entrants, [user]):
        cells = np.rint(SCALE * rng.normal(chances, rng.uniform(0.02, 0.2)).clip(0, 1)).astype("<i4")
        score = solution.public_loss(cells)
        Submission.objects.create(
            entrant=entrant, number=1, made_at=timezone.now(), public_loss=score, data=cells.tobytes()
        )
    print(json.dumps(credentials(user)))


def seed_open(slug: str, rows: int, width: int) -> None:
    """Prints its one entrant's credentials."""
    host, user = account(f"{slug}-host", True), account(f"{slug}-entrant")
    file = Source("solution.csv", solution_text(rows, width).encode())
    put_solution(tournament := _create(slug, host), file, host=host, options=ReadOptions())
    enter(tournament, 1, [user])
    print(json.dumps(credentials(user)))


def seed_empty(slug: str, metric: str) -> None:
    """With no solution yet. Prints the credentials of its host and of its one entrant."""
    host, user = account(f"{slug}-host", True), account(f"{slug}-entrant")
    enter(_create(slug, host, metric=metric, mechanism="standard"), 1, [user])
    print(json.dumps([credentials(host), credentials(user)]))


def _create(slug: str, host: User, mechanism: str = "blend", metric: str = "brier") -> Tournament:
    return create_tournament(
        host=host,
        slug=slug,
        simulated=True,
        format="test_set",
        title="Simulated",
        mechanism=mechanism,
        daily_submissions=100,
        closes_at=timezone.now() + timedelta(days=1),
        metric=metric,
    )


def final_boards(slug: str) -> None:
    """Seconds for the run that makes both boards, and for `score_all` alone; then the peak in bytes."""
    tournament = _closed(slug)

    def run() -> None:
        tournament.refresh_from_db()
        queue_scoring(tournament, public=True)
        work(Run.Kind.SCORING)

    run()
    peak = peak_bytes()
    terms = terms_by_scope(tournament)["private"]
    sheet = current_sheet(tournament, terms)
    print(
        json.dumps([*best_times(run, lambda: scoring.score_all(sheet, terms.rules.options), repeats=3), peak])
    )


def publish(slug: str) -> None:
    """Seconds to score, review and seal; to publish; and to verify. Then whether it did, and the peak."""
    tournament = _closed(slug)
    times = [best_time(partial(step, tournament), 1) for step in (publishing.seal, publishing.publish)]
    started = time.perf_counter()
    verdict = verify(Bundle.from_bytes(archived(tournament.results.get().bundle_id)))
    times.append(time.perf_counter() - started)
    print(json.dumps([times, verdict.ok, peak_bytes()]))


def _closed(slug: str) -> Tournament:
    Tournament.objects.filter(slug=slug).update(closes_at=timezone.now())
    note_deadline(tournament := Tournament.objects.get(slug=slug))
    open_private_board(tournament, host=host_of(tournament))
    return tournament
