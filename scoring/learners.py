"""The ways in which WOMAC turns a panel's forecasts into a reference."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Learner:
    kinds: tuple[str, ...]
    in_log_odds: bool = False
    fitted: bool = False  # a regression weights the panel, where the others weight it equally


LEARNERS = {
    "mean": Learner(("binary", "choice", "numeric", "distribution")),
    "logit": Learner(("binary",), in_log_odds=True),
    "linear": Learner(("binary", "numeric"), fitted=True),
    "logistic": Learner(("binary",), in_log_odds=True, fitted=True),
}
