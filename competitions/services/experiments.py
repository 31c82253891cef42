"""The held-out experiment, on a host's own tournament."""

from dataclasses import asdict

from scoring import registry
from scoring.lab.evaluation import evaluate, sizes

from ..errors import Conflict, Invalid
from ..models import Run, Tournament, User
from ..selectors.sheets import BoardInputs, every_resolved_question
from .changes import ANY_STAGE, host_action
from .runs import finishing, keep_lease, queue_run
from .sheets import build_sheet

MOST_SPLITS = 1_000
MOST_SIZES = 10
MOST_CELLS = 20 * 10**9  # forecasts scored in all: some minutes of a worker that also sends the mail


def start_experiment(
    tournament: Tournament,
    *,
    host: User,
    train: list[int],
    test: int | None,
    splits: int,
    mechanisms: list[str],
) -> Run:
    """Sizes that are not given are the paper's, as far as they fit."""
    with host_action(tournament, by=host, action="compare mechanisms", stages=ANY_STAGE):
        if tournament.runs.filter(
            kind=Run.Kind.EXPERIMENT, state__in=[Run.State.PENDING, Run.State.RUNNING]
        ).exists():
            raise Conflict("already_running", "Wait for the comparison that is under way.")
        inputs = every_resolved_question(tournament)
        try:
            train, test = sizes(len(inputs.questions), train, test)
        except ValueError as error:
            raise Invalid("bad_sizes", str(error)) from None
        _check_work(inputs, train, splits, mechanisms)
        return queue_run(
            Run.Kind.EXPERIMENT, tournament, train=train, test=test, splits=splits, mechanisms=mechanisms
        )


def run_experiment(run: Run) -> None:
    assert run.tournament
    inputs = every_resolved_question(run.tournament)

    def progress(done: int, total: int) -> None:
        if done % max(total // 20, 1) == 0:
            keep_lease(run, done / total)

    try:
        found = evaluate(build_sheet(inputs), options=inputs.options, progress=progress, **run.arguments)
    except ValueError as error:
        raise Invalid("cannot_evaluate", str(error)) from None
    with finishing(run):
        run.result, run.device = asdict(found), "cpu"


def _check_work(inputs: BoardInputs, train: list[int], splits: int, mechanisms: list[str]) -> None:
    if not set(mechanisms) <= registry.mechanisms().keys():
        raise Invalid("bad_mechanism", f"Choose from {', '.join(registry.mechanisms())}.", item="mechanisms")
    if len(train) > MOST_SIZES:
        raise Invalid("too_many", f"Give at most {MOST_SIZES} sizes.", item="train")
    most = min(MOST_SPLITS, MOST_CELLS // (inputs.columns * sum(train) * (len(mechanisms) + 1)))
    if not 1 <= splits <= most:
        raise Invalid("too_many", f"At these sizes, ask for 1 to {most:,} splits.", item="splits")
