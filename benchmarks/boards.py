"""Importing a tournament, and the time from a host's click to the new boards."""

import csv
import os
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from tests.system.site import Site

from .kernels import NO_DATA
from .processes import BARE, MANAGE, cost
from .simulated import Plan
from .sites import Game, embedded_site, production_site, simulated_game, step
from .timing import Row, compared, format_time

CLICKS = 5
SCANS = 2.5  # the most that a first scoring may cost
LOADINGS = 2.5  # the same for importing ACX
IMPORT_SECONDS, ACX_SECONDS, SIMULATED_SECONDS = 10, 1, 3


def acx_folder() -> Path | None:
    shared = os.environ.get("BRIERPATCH_SHARED")
    return Path(shared, "data", "acx2023").resolve() if shared else None


def import_acx(site: Site, where: str) -> Row:
    work, target = f"`import_tournament` on ACX, the whole command, {where}", f"{IMPORT_SECONDS} s"
    if (folder := acx_folder()) is None:
        return Row(work, NO_DATA, target, None)
    started = time.perf_counter()
    site.manage("import_tournament", "acx", folder / "forecasts.csv", folder / "questions.csv")
    seconds = time.perf_counter() - started
    return Row(work, format_time(seconds), target, seconds <= IMPORT_SECONDS)


def acx_clicks(site: Site, game: Game, where: str) -> Row:
    work = f"Resolve click to all boards, ACX, {where}"
    if (folder := acx_folder()) is None:
        return Row(work, NO_DATA, f"{ACX_SECONDS} s", None)
    withheld = _write_unfinished(folder / "questions.csv", site.home / "questions.csv")
    site.manage(
        "import_tournament",
        "unfinished",
        folder / "forecasts.csv",
        site.home / "questions.csv",
        "--visibility=listed",
    )
    return _clicks(work, replace(game, slug="unfinished"), withheld, ACX_SECONDS)


def simulated_clicks(game: Game, where: str) -> Iterator[Row]:
    earlier, last = game.plan.numbers[:-CLICKS], game.plan.numbers[-CLICKS:]
    started = time.perf_counter()
    game.resolve_batch(earlier)
    game.await_boards()
    work = f"Resolving {len(earlier)} questions at once, to all boards, {game.plan}, {where}"
    yield Row(work, format_time(time.perf_counter() - started), "none", None)
    outcomes = {number: game.plan.outcome_of(number) for number in last}
    yield _clicks(f"Resolve click to all boards, {game.plan}, {where}", game, outcomes, SIMULATED_SECONDS)


def _clicks(work: str, game: Game, outcomes: Mapping[int, str], target: float) -> Row:
    times = []
    for number, outcome in outcomes.items():
        game.await_idle()
        times.append(game.click_to_boards(number, outcome))
    game.await_idle()
    measured = f"{format_time(max(times))} at worst, {format_time(min(times))} at best"
    return Row(work, measured, f"{target} s", max(times) <= target)


def _write_unfinished(source: Path, copy: Path) -> dict[int, str]:
    """Make every fourth question private, and leave the last few unresolved. Returns their outcomes."""
    questions = list(csv.DictReader(source.read_text(encoding="utf-8").splitlines()))
    withheld = {}
    for number, question in enumerate(questions, 1):
        if number > len(questions) - CLICKS:
            withheld[number] = "yes" if question.pop("outcome") == "1" else "no"
        elif number % 4 == 0:
            question["private"] = "yes"
    with copy.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["question", "title", "outcome", "private"])
        writer.writeheader()
        writer.writerows(questions)
    return withheld


def first_scoring_on_sqlite(device: str) -> Row:
    with embedded_site(device) as site:  # never served, so that no worker takes the run
        site.manage("migrate")
        step(site, "seeding.seed", Plan())
        ours, scan = step(site, "site_steps.first_scoring_and_scan")
    work = f"First scoring on SQLite, {Plan()}, in CPU time, against fetching its rows with `sqlite3`"
    return compared(work, ours, scan, SCANS)


def import_acx_on_sqlite(device: str) -> Row:
    work = "`import_tournament` on ACX into a new SQLite site, in CPU time, against loading Django and torch"
    if (folder := acx_folder()) is None:
        return Row(work, NO_DATA, f"at most {LOADINGS} times", None)
    runs = []
    for _ in range(3):
        with embedded_site(device) as site:
            command = MANAGE, "import_tournament", "acx", folder / "forecasts.csv", folder / "questions.csv"
            runs.append((cost(command, site.environment).seconds, cost(BARE).seconds))
    ours, bare = map(min, zip(*runs, strict=True))
    return compared(work, ours, bare, LOADINGS)


def rows(device: str) -> Iterator[Row]:
    yield first_scoring_on_sqlite(device)
    yield import_acx_on_sqlite(device)
    for where, start in (("embedded", embedded_site), ("production", production_site)):
        with start(device) as site:
            yield import_acx(site, where)
            with simulated_game(site, Plan()) as game:
                yield from simulated_clicks(game, where)
                yield acx_clicks(site, game, where)
