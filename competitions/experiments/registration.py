from ..core.features import register_actions, register_work
from ..jobs.worker import do_waiting_work
from ..models import Run
from .comparisons import run_experiment

register_work({Run.Kind.EXPERIMENT: lambda run: run_experiment(run, make_way=do_waiting_work)})
register_actions(
    {
        "cancel comparison": "Cancelled a comparison of mechanisms",
        "compare mechanisms": "Started a comparison of mechanisms",
    }
)
