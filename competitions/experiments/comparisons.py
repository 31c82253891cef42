"""The held-out experiment, on a host's own tournament."""

import time
from collections.abc import Callable
from dataclasses import asdict
from statistics import mean

from scoring import registry
from scoring.lab.evaluation import evaluate, sizes
from scoring.learners import LEARNERS
from scoring.mechanisms import womac
from scoring.results import Terms

from ..boards.sheets import current_sheet
from ..boards.terms import current_terms
from ..core.errors import Conflict, Invalid
from ..jobs.runs import cancel, finishing, keep_lease, queue_run
from ..models import Run, Tournament, User
from ..people.host_actions import ANY_STAGE, host_action

MOST_SPLITS = 1_000
MOST_SIZES = 10
MOST_CELLS = 20 * 10**9  # forecasts scored in all: some minutes of a worker
MOST_CELLS_A_SPLIT = 10**9  # some seconds, which other work may have to wait
WORK_SECONDS = 1  # of work, between pauses for other runs


def start_experiment(
    tournament: Tournament,
    *,
    host: User,
    train: list[int],
    test: int | None,
    splits: int,
    mechanisms: list[str],
) -> Run:
    """Queue a comparison of mechanisms. Sizes that are not given are the WOMAC paper's, where they fit."""
    with host_action(tournament, by=host, action="compare mechanisms", stages=ANY_STAGE):
        if tournament.runs.filter(
            kind=Run.Kind.EXPERIMENT, state__in=[Run.State.PENDING, Run.State.RUNNING]
        ).exists():
            raise Conflict("already_running", "Wait for the comparison that is under way, or cancel it.")
        train, test = _checked_sizes(tournament, current_terms(tournament), train, test, splits, mechanisms)
        return queue_run(
            Run.Kind.EXPERIMENT, tournament, train=train, test=test, splits=splits, mechanisms=mechanisms
        )


def cancel_experiment(tournament: Tournament, run: Run, *, host: User) -> Run:
    """Cancel a comparison, unless it has already ended."""
    run.refresh_from_db()
    if run.unfinished:
        with host_action(tournament, by=host, action="cancel comparison", subject=str(run), stages=ANY_STAGE):
            cancel(run)
        run.refresh_from_db()
    return run


def run_experiment(run: Run, *, make_way: Callable[[], None]) -> None:
    assert run.tournament
    terms, pause_at = current_terms(run.tournament), time.monotonic()

    def progress(done: int = 0, total: int = 1) -> None:
        nonlocal pause_at
        if time.monotonic() >= pause_at:
            keep_lease(run, done / total)
            make_way()
            pause_at = time.monotonic() + WORK_SECONDS

    # Again, because the rules or the field may have grown since it was asked for.
    _checked_sizes(run.tournament, terms, **run.arguments)
    try:
        sheet = current_sheet(run.tournament, terms, lambda done: progress())
        found = evaluate(sheet, options=terms.rules.options, progress=progress, **run.arguments)
    except ValueError as error:
        raise Invalid("cannot_evaluate", str(error)) from None
    with finishing(run):
        run.result, run.device = asdict(found), "cpu"


def _checked_sizes(
    tournament: Tournament,
    terms: Terms,
    train: list[int],
    test: int | None,
    splits: int,
    mechanisms: list[str],
) -> tuple[list[int], int]:
    try:
        train, test = sizes(len(terms.deciding_questions), train, test)
    except ValueError as error:
        raise Invalid("bad_sizes", str(error)) from None
    columns = tournament.last_entrant_number + 1
    if not set(mechanisms) <= registry.mechanisms().keys():
        raise Invalid("bad_mechanism", f"Choose from {', '.join(registry.mechanisms())}.", item="mechanisms")
    if len(train) > MOST_SIZES:
        raise Invalid("too_many", f"Give at most {MOST_SIZES} sizes.", item="train")
    cells = sum(_cost(terms, columns, size, name) for size in train for name in {"standard", *mechanisms})
    if cells > MOST_CELLS_A_SPLIT:
        message = "These sizes are too large for this field and its rules. Ask for fewer or smaller ones."
        raise Invalid("too_many", message, item="train")
    most = min(MOST_SPLITS, int(MOST_CELLS / cells))
    if not 1 <= splits <= most:
        raise Invalid("too_many", f"At these sizes, ask for 1 to {most:,} splits.", item="splits")
    return train, test


def _cost(terms: Terms, columns: int, questions: int, mechanism: str) -> float:
    """The rough cost of one split, counted in plainly scored forecasts.

    The factors come from timing simulated boards.
    """
    width = mean(each.shape.width * max(terms.live[each.number], 1) for each in terms.deciding_questions)
    cells = questions * width * columns
    if womac.LEARNER not in registry.get(mechanism).options:
        return cells
    options = registry.clean_options(terms.rules.options)
    share = options["k"]
    if share == "auto":
        cells, share = 8 * cells, 0.5
    if LEARNERS[options["learner"]].fitted:  # a regression for each question and member of its panel
        panel = min(max(share * columns, options["min_panel"]), columns)
        cells += questions * (400_000 + questions * panel * (30 + min(questions, panel)))
    return cells
