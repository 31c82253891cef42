"""What benchmarks.data_files does inside a scratch site."""

import json
import random
from datetime import timedelta

from django.utils import timezone

from competitions.formats.submissions.solutions import put_solution
from competitions.tables.source import ReadOptions, Source
from competitions.tournaments.settings import create_tournament

from .seeding import account, credentials


def open_test_set(slug: str, rows: int) -> None:
    """Prints the host's credentials."""
    host, dice = account("host", is_superuser=True), random.Random(0)
    closes_at = timezone.now() + timedelta(days=1)
    made = create_tournament(host=host, slug=slug, title="Simulated", format="test_set", closes_at=closes_at)
    lines = (f"{n},{dice.randrange(2)},{'Private' if n % 3 else 'Public'}\n" for n in range(rows))
    solution = Source("solution.csv", "".join(["id,y,Usage\n", *lines]).encode())
    put_solution(made, solution, host=host, options=ReadOptions())
    print(json.dumps(credentials(host)))
