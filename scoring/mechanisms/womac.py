"""Wisdom of the Most Accurate Crowd: mean loss against a panel of the best peers on other questions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Set
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..errors import BadOption, Refused
from ..grid import LOSS_SCALE, Units
from ..learners import LEARNERS
from ..lines import Facts, Forecasts, Line
from ..logs import log_odds, log_odds_steps
from ..mechanism import Mechanism, Tally
from ..options import (
    MIN_COVERAGE,
    MISSED_RULE,
    Option,
    Options,
    choice_option,
    parse_share,
    parse_switch,
    parse_whole,
)

if TYPE_CHECKING:
    from ..kernels.loaded import LoadedSheet

MIN_ENTRANTS = 3
MIN_QUESTIONS = 2


def parse_k(raw: Any) -> float | str:
    if str(raw).strip().lower() == "auto":
        return "auto"
    wanted = "auto, or a share above 0 and up to 1, such as 0.05 or 5%"
    if share := parse_share(raw, wanted):
        return share
    raise ValueError(wanted)


K = Option(
    "k",
    "Panel share (k)",
    "The share of peers who sit on a panel, such as 0.05 or 5%. "
    "auto picks the whole percentage whose references come closest to the outcomes.",
    0.05,
    parse_k,
)
MIN_PANEL = Option(
    "min_panel",
    "Smallest panel",
    "A panel has at least this many seats, or half of the peers if that is fewer.",
    10,
    lambda raw: parse_whole(raw, 10**6),
)
LEARNER = choice_option(
    "learner",
    "Learner",
    "How a panel's forecasts become a reference: their mean, their mean in log-odds (binary questions), "
    "or a linear (binary and numeric) or logistic (binary) regression fitted on the other questions.",
    tuple(LEARNERS),
)
BY_TOPIC = Option(
    "by_topic",
    "Panels by topic",
    "Choose each question's panel by accuracy on the other questions of its topic alone.",
    False,
    parse_switch,
)


def check_kinds(options: Options, kinds: Set[str]) -> None:
    learner = options["learner"]
    if LEARNERS[learner].fitted and options["checkpoints"] > 1:
        raise BadOption("learner", f"WOMAC's {learner} learner cannot score checkpoints. Choose mean.")
    if unserved := sorted(kinds - set(LEARNERS[learner].kinds)):
        raise BadOption(
            "learner",
            f"WOMAC's {learner} learner cannot score {' or '.join(unserved)} questions. Choose mean.",
        )


def settle(loaded: LoadedSheet, options: Options) -> Options:
    """The options with a number for k, once the sheet is known to be large enough."""
    from ..kernels.auto_k import choose_k

    entrants, questions = int(loaded.field.sum()), loaded.sheet.informative()
    if entrants < MIN_ENTRANTS or questions < MIN_QUESTIONS:
        raise Refused(
            f"WOMAC needs at least {MIN_ENTRANTS} ranked entrants and {MIN_QUESTIONS} resolved questions "
            f"that count, and this board has {entrants} and {questions}."
        )
    if options["k"] == "auto" and "k" not in loaded.shared:
        loaded.shared["k"] = choose_k(loaded, options)
    return {**options, "k": loaded.shared.get("k", options["k"])}


def compute(loaded: LoadedSheet, options: Options) -> Tally:
    from ..kernels.womac import tally_references

    options = settle(loaded, options)
    totals, details = tally_references(loaded, options)
    return Tally(
        totals, totals / (loaded.questions * loaded.loss_scale), details=details, chosen={"k": options["k"]}
    )


def question_losses(loaded: LoadedSheet, options: Options) -> Iterator[Any]:
    from ..kernels.womac import charge_references

    return loaded.by_question(charge_references(loaded, settle(loaded, options)))


def explain(workings: Facts, column: int, forecasts: Forecasts) -> list[Line]:
    panels = _panels(workings, column, forecasts)
    losses = workings.charged(forecasts, [reference for reference, _ in panels])
    return [
        Line(reference, loss / LOSS_SCALE, loss / (workings.questions * LOSS_SCALE), panel_size=size or None)
        for (reference, size), loss in zip(panels, losses, strict=True)
    ]


def _panels(workings: Facts, column: int, forecasts: Forecasts) -> list[tuple[Units, int]]:
    """This entrant's reference and panel size on each question."""
    details, learner = workings.details, LEARNERS[workings.options["learner"]]
    outsiders, absent, sums = (
        workings.by_question(details[name]) for name in ("outsiders", "absent", "sums")
    )
    fitted = _fitted_references(details["fitted"], column) if learner.fitted else {}
    panels = []
    for index, (forecast, record) in enumerate(zip(forecasts, _records(workings, forecasts), strict=True)):
        outer, inner, absent_size = details["sizes"][index].tolist()
        if forecast is None or not workings.field[column]:
            panels.append((absent[index], absent_size))
        elif record > details["edges"][index]:
            panels.append((outsiders[index], outer))
        elif learner.fitted:
            panels.append(((fitted[index],), inner - 1))
        else:
            panels.append((_mean_without(forecast, sums[index], inner - 1, learner.in_log_odds), inner - 1))
    return panels


def _fitted_references(insiders: NDArray[np.int32], column: int) -> dict[int, int]:
    questions, _, references = insiders[:, insiders[1] == column].tolist()
    return dict(zip(questions, references, strict=True))


def _records(workings: Facts, forecasts: Forecasts) -> list[int]:
    losses = workings.losses(forecasts, workings.by_question(workings.outcomes))
    topics = workings.details["topics"].tolist()
    questions = np.arange(workings.questions).repeat(workings.live).tolist()
    totals: Counter[int] = Counter()
    own: Counter[int] = Counter()
    for topic, question, loss in zip(topics, questions, losses, strict=True):
        totals[topic] += loss
        own[question] += loss
    return [totals[topic] - own[question] for topic, question in zip(topics, questions, strict=True)]


def _mean_without(forecast: Units, sums: Units, others: int, in_log_odds: bool) -> Units:
    means = (np.array(sums) - (log_odds(forecast) if in_log_odds else forecast) + others // 2) // others
    return tuple((np.searchsorted(log_odds_steps(), means, "right") if in_log_odds else means).tolist())


MECHANISM = Mechanism(
    name="womac",
    title="WOMAC",
    summary="Each forecast is compared with those of the entrants who did best on the other questions, "
    "and the closest wins.",
    meaning="The score is how far forecasts were from those of the best other entrants, "
    "which takes out much of the luck.",
    strength="Where outcomes hold a lot of luck, it tells skill from fortune with far fewer questions.",
    weakness="Copying the crowd or pooling with friends wins it, and it is kind to timid forecasts.",
    score_label="Mean loss to references",
    options=(MISSED_RULE, MIN_COVERAGE, K, MIN_PANEL, LEARNER, BY_TOPIC),
    scores_guests=True,
    takes_checkpoints=True,
    compute=compute,
    explain=explain,
    check_kinds=check_kinds,
    question_losses=question_losses,
    needs_cpu=lambda options: LEARNERS[options["learner"]].fitted,
)
