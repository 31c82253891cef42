"""Every metric by name. Needs no torch."""

import reprlib
from functools import cache
from importlib.metadata import entry_points

from ..errors import BadOption
from ..metric import Metric
from . import accuracy, auc, brier, f1, kappa, log_loss, mae, rmse, rmsle

BUILT_IN = tuple(each.METRIC for each in (brier, log_loss, auc, accuracy, f1, kappa, rmse, mae, rmsle))
BRIER = brier.METRIC.name  # the default, and the only one that mechanisms other than Standard can use
ENTRY_POINTS = "brierpatch.metrics"


@cache
def _load() -> dict[str, Metric]:
    installed = sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name)
    by_name: dict[str, Metric] = {}
    for metric in (*BUILT_IN, *(entry.load() for entry in installed)):
        if by_name.setdefault(metric.name, metric) is not metric:
            raise RuntimeError(f"Two installed metrics are named {metric.name}.")
    return by_name


def all_metrics() -> dict[str, Metric]:
    return dict(_load())


def get(name: str) -> Metric:
    known = _load()
    if name not in known:
        raise BadOption("metric", f"There is no metric {reprlib.repr(name)}. Choose from {', '.join(known)}.")
    return known[name]
