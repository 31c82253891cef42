"""pandas' data frames as arrays. pandas is imported only by whoever made one."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .grid import Floats

LONG = ("forecaster", "question", "probability")
CUTOFFS = {"closes_at", "known_at", "resolved_at"}
NAMED = 5


def is_frame(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def has_labels(value: Any) -> bool:
    return isinstance(value, (Mapping, getattr(sys.modules.get("pandas"), "Series", ())))


def series(values: Floats, labels: list[Any], name: str) -> Any:
    import pandas as pd

    return pd.Series(values, labels, name=name)


def read(
    frame: Any, outcomes: Any, *, some_open: bool = False
) -> tuple[Floats, Floats, list[Any], list[Any]]:
    """The forecasts and the outcomes as arrays, with the labels of their questions and entrants."""
    import pandas as pd

    if set(LONG[:2]) <= {*frame.index.names, *frame.columns} and set(LONG) & set(frame.index.names):
        frame = frame.reset_index()
    if is_frame(outcomes):
        outcomes = _outcome_column(outcomes, timed="made_at" in frame.columns)
    if "forecaster" in frame.columns:
        if not has_labels(outcomes):
            raise ValueError("A long frame's questions have no order. Give outcomes as a Series or a dict.")
        frame = _widen(frame)
    elif "question" in frame.columns:
        frame = frame.set_index("question")
    _refuse(frame.columns[frame.columns.duplicated()], "These entrants have more than one column")
    if has_labels(outcomes):
        outcomes = pd.Series(outcomes)
        _check_labels(frame, outcomes.index)
        outcomes = outcomes.reindex(frame.index)
    elif np.shape(outcomes) != frame.shape[:1]:
        raise ValueError(
            f"The frame has {len(frame):,} rows. Give a row a question, and an outcome for each."
        )
    results = _numbers(pd.DataFrame({"outcome": list(outcomes)}))[:, 0]
    if not some_open:
        _refuse(frame.index[np.isnan(results)], "Leave out the questions that have no outcome")
    _refuse(frame.index[(results < 0) | (results > 1)], "An outcome lies from 0 to 1, but not on")
    matrix = _numbers(frame)
    if len(wrong := np.argwhere((matrix < 0) | (matrix > 1))):
        row, column = wrong[0]
        raise ValueError(
            f"The forecast by {frame.columns.tolist()[column]!r} on {frame.index.tolist()[row]!r} is "
            f"{matrix[row, column]}. A forecast lies from 0 to 1, so divide percentages by 100."
        )
    return matrix, results, frame.index.tolist(), frame.columns.tolist()


def in_order(labels: Sequence[str], values: Any) -> list[Any]:
    """One entrant's labelled forecasts, in a board's order. A question that is left out was missed."""
    given = {str(label): value for label, value in values.items()}
    if len(given) < len(values):
        raise ValueError("Give one forecast for each question.")
    _refuse(sorted(given.keys() - labels), "This board has no such question")
    return [given.get(label) for label in labels]


def is_missing(value: Any) -> bool:
    return value is None or value is getattr(sys.modules.get("pandas"), "NA", None)


def _outcome_column(questions: Any, *, timed: bool) -> Any:
    if "outcome" not in questions.columns:
        raise ValueError("A frame of outcomes needs an 'outcome' column.")
    if timed and CUTOFFS.intersection(questions.columns):
        raise ValueError(
            "These frames have times, and cutoffs are not applied here. Keep each entrant's last forecast "
            "before the cutoff and drop 'made_at', or give the two files to the score command."
        )
    return (questions.set_index("question") if "question" in questions.columns else questions)["outcome"]


def _widen(long: Any) -> Any:
    """Questions and entrants come in the order in which the frame first has them."""
    import pandas as pd

    _refuse([name for name in LONG if name not in long.columns], "A long frame needs these columns too")
    if "option" in long.columns and long["option"].notna().any():
        raise ValueError("A frame cannot hold choice questions. Give their files to the score command.")
    pairs = long[list(LONG[:2])]
    _refuse(long.index[pairs.isna().any(axis=1)], "These rows lack a forecaster or a question")
    repeated = pairs[pairs.duplicated()].itertuples(index=False, name=None)
    _refuse(list(repeated), "Keep only the forecast that stands. There is more than one for")
    (columns, entrants), (rows, questions) = (pd.factorize(long[name]) for name in LONG[:2])
    matrix = np.full((len(questions), len(entrants)), np.nan)
    matrix[rows, columns] = _numbers(long[["probability"]])[:, 0]
    return pd.DataFrame(matrix, list(questions), list(entrants))


def _check_labels(frame: Any, outcomes: Any) -> None:
    _refuse(frame.index[frame.index.duplicated()], "These questions have more than one row")
    _refuse(outcomes[outcomes.duplicated()], "These questions have more than one outcome")
    unresolved, unasked = frame.index.difference(outcomes, False), outcomes.difference(frame.index, False)
    if not len(unresolved) and not len(unasked):
        return
    turned = set(outcomes) == set(frame.columns)
    raise ValueError(
        "The labels of the forecasts and the outcomes do not match."
        + f" No outcome for: {_named(unresolved)}." * bool(len(unresolved))
        + f" No forecasts for: {_named(unasked)}." * bool(len(unasked))
        + " The frame needs a row a question, so give frame.T." * turned
    )


def _numbers(frame: Any) -> Floats:
    import pandas as pd

    timed = [name for name, dtype in frame.dtypes.items() if dtype.kind in "mM"]
    _refuse(timed, "These columns hold times, not numbers")
    if not any(dtype.kind == "O" for dtype in frame.dtypes):
        return frame.to_numpy(np.float64, na_value=np.nan)
    numbers = frame.apply(lambda column: pd.to_numeric(column.astype(object), errors="coerce"))
    _refuse(frame.columns[(numbers.isna() & frame.notna()).any()], "These columns hold more than numbers")
    return numbers.to_numpy(np.float64, na_value=np.nan)


def _refuse(labels: Any, message: str) -> None:
    if len(labels):
        raise ValueError(f"{message}: {_named(labels)}.")


def _named(labels: Any) -> str:
    distinct = list(dict.fromkeys(labels))
    more = f" and {len(distinct) - NAMED:,} more" if distinct[NAMED:] else ""
    return ", ".join(map(repr, distinct[:NAMED])) + more
