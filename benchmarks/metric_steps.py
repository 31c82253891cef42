"""A simulated competition under a metric, inside a scratch site. Each step is a process, and prints JSON."""

import json
from datetime import timedelta
from functools import partial
from tempfile import TemporaryFile

import numpy as np
from django.db import transaction
from django.utils import timezone

from competitions.formats.submissions.deadline import note_deadline
from competitions.formats.submissions.solutions import put_solution
from competitions.models import Run, Submission, Tournament
from competitions.publishing.archives import bundle_chunks
from competitions.publishing.reviews import keep_group
from competitions.publishing.sealing import request_seal
from competitions.tables.source import ReadOptions, Source
from competitions.tournaments.settings import create_tournament
from scoring import metrics
from scoring.grid import SCALE, Floats
from scoring.results import Bundle, verify
from tests import publishing
from tests.factories import host_of, work

from .seeding import account, enter
from .timing import best_time, peak_bytes

PUBLIC_SHARE, GRADES, DEAREST = 0.3, 5, 500_000


def seed(metric: str, rows: int, entrants: int) -> None:
    """The slug is the metric's name. Each entrant has one submission, whose public score is left at 0."""
    rng, host = np.random.default_rng(0), account("host", True)
    tournament = create_tournament(
        host=host,
        slug=metric,
        simulated=True,
        format="test_set",
        title="Simulated",
        metric=metric,
        closes_at=timezone.now() + timedelta(days=1),
    )
    truth, noise = rng.uniform(0.05, 0.95, rows), rng.standard_normal(rows)
    is_binary = metrics.get(metric).gives in ("chances", "scores")
    targets = rng.random(rows) < truth if is_binary else _predictions(metric, truth)
    usages = np.where(rng.random(rows) < PUBLIC_SHARE, "Public", "Private").tolist()
    lines = (f"{row},{target:.0f},{usages[row]}" for row, target in enumerate(targets.tolist()))
    file = Source("solution.csv", "\n".join(["id,target,Usage", *lines]).encode())
    solution = put_solution(tournament, file, host=host, options=ReadOptions()).scored
    with transaction.atomic():
        for entrant in enter(tournament, entrants, []):
            # Shifting one draw of noise makes entrants as unalike as fresh draws would, far sooner.
            shares = (truth + rng.uniform(0.05, 0.2) * np.roll(noise, entrant.number)).clip(0, 1)
            cells = _predictions(metric, shares).astype(solution.dtype)
            Submission.objects.create(
                entrant=entrant, number=1, made_at=timezone.now(), public_loss=0, data=cells.tobytes()
            )
    print(json.dumps(None))


def _predictions(metric: str, shares: Floats) -> Floats:
    """Shares from 0 to 1, as the metric takes them."""
    gives = metrics.get(metric).gives
    if metric == metrics.BRIER:
        return np.rint(SCALE * shares)
    if gives in ("labels", "grades"):
        return np.rint((GRADES - 1) * shares)
    return DEAREST * shares if gives == "numbers" else shares


def finish(slug: str) -> None:
    """Seconds to score and review, to seal, to publish, and to fetch and verify. Then whether it verified,
    and the peak in bytes.
    """
    Tournament.objects.filter(slug=slug).update(closes_at=timezone.now())
    note_deadline(tournament := Tournament.objects.get(slug=slug))
    host, verdicts = host_of(tournament), []

    def review() -> None:
        for group in publishing.review(tournament).groups:
            keep_group(tournament, group.key, host=host)

    def seal() -> None:
        request_seal(tournament, host=host)
        work(Run.Kind.SEAL)

    def check() -> None:
        with TemporaryFile() as file:
            file.writelines(bundle_chunks(tournament.results.get()))
            verdicts.append(verify(Bundle.from_bytes(file)).ok)

    times = [best_time(step, 1) for step in (review, seal, partial(publishing.publish, tournament), check)]
    print(json.dumps([times, verdicts[0], peak_bytes()]))
