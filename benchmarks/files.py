"""`score` on large files, against the pandas script that someone would write instead. All in CPU time."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from .processes import BARE, MANAGE, Cost, costs
from .timing import Row, compared, format_bytes, format_time

QUESTIONS, ENTRANTS, REPEATS = 200, 5_000, 3
SMALL_RATIO = 1.7  # the most that a small `score` may cost beside `BARE`

LONG = """
import sys, pandas as pd
given = pd.read_csv(sys.argv[1]{how})
rows = given.merge(pd.read_csv(sys.argv[2], parse_dates=["closes_at"]), on="question")
if "made_at" in rows:
    rows["made_at"] = pd.to_datetime(rows.made_at{dates})
    rows = rows[rows.made_at < rows.closes_at].sort_values("made_at")
    rows = rows.drop_duplicates(["forecaster", "question"], keep="last")
print(((rows.probability - rows.outcome) ** 2).groupby(rows.forecaster).mean().sort_values().to_csv())
"""
WIDE = """
import sys, pandas as pd
given, asked = pd.read_csv(sys.argv[1], index_col=0), pd.read_csv(sys.argv[2], index_col=0)
print(((given - asked.outcome) ** 2).mean(axis=1).sort_values().to_csv())
"""
PLAIN = LONG.format(how="", dates="")
EUROPEAN = LONG.format(how=", sep=';', decimal=','", dates=", dayfirst=True")


def simulated(entrants: int) -> pd.DataFrame:
    """A row for each entrant and question."""
    rng, count = np.random.default_rng(0), entrants * QUESTIONS
    questions = np.tile(np.arange(QUESTIONS), entrants)
    return pd.DataFrame(
        {
            "forecaster": pd.Categorical.from_codes(
                np.arange(count) // QUESTIONS, [f"f{n}" for n in range(entrants)]
            ),
            "question": pd.Categorical.from_codes(questions, [f"q{n}" for n in range(QUESTIONS)]),
            "probability": rng.random(count).round(3),
            "made_at": pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(0, 90 * 86_400, count), "s"),
        }
    )


def with_updates(rows: pd.DataFrame) -> pd.DataFrame:
    """As a log has them: in order of time, and a tenth are second thoughts."""
    updated = rows.index[::10]
    rows = rows.copy()
    rows.loc[updated, "question"] = rows.question[updated + 1].to_numpy()
    rows.loc[updated, "made_at"] = rows.made_at[updated + 1].to_numpy() + pd.Timedelta(days=1)
    return rows.sort_values("made_at")


def rows(device: str) -> Iterator[Row]:
    with TemporaryDirectory(prefix="brierpatch-bench-") as folder:
        given, small, asked = (Path(folder, name) for name in ("forecasts.csv", "small.csv", "questions.csv"))
        outcomes = {"question": [f"q{n}" for n in range(QUESTIONS)], "outcome": np.arange(QUESTIONS) % 2}
        pd.DataFrame(outcomes).assign(closes_at="2025-03-25 12:00").to_csv(asked, index=False)
        simulated(5).to_csv(small, index=False)
        score = MANAGE, "score", "--device", device
        start, bare, pandas_start = costs(
            (*score, small, asked), BARE, ("-c", PLAIN, small, asked), repeats=5
        )
        work = "`score` on a small file, the whole command, against loading Django and torch"
        yield compared(work, start.seconds, bare.seconds, SMALL_RATIO)

        def against(what: str, script: str, repeats: int = REPEATS) -> tuple[Row, Cost, Cost]:
            ours, theirs = costs((*score, given, asked), ("-c", script, given, asked), repeats=repeats)
            net, their_net = ours.seconds - start.seconds, theirs.seconds - pandas_start.seconds
            row = compared(
                f"`score` on {what} (simulated), less its start-up, against pandas", net, theirs.seconds, 2
            )
            measured = f"{row.measured}, or {format_time(max(their_net, 0))} without pandas' own start-up"
            return Row(row.work, measured, row.target, row.met), Cost(net, ours.peak), theirs

        plain = simulated(ENTRANTS)
        log = with_updates(plain)
        log.to_csv(given, index=False)
        row, million, _ = against("a million rows with times", PLAIN)
        yield row
        plain.drop(columns="made_at").to_csv(given, index=False)
        yield against("a million rows without times", PLAIN)[0]
        plain.pivot(index="forecaster", columns="question", values="probability").to_csv(given)
        yield against("a million cells, wide", WIDE)[0]
        log.to_csv(given, index=False, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M:%S")
        yield against("a million rows with decimal commas and day-first dates", EUROPEAN)[0]
        with_updates(simulated(10 * ENTRANTS)).to_csv(given, index=False)
        row, ours, theirs = against("ten million rows with times", PLAIN, 2)
        yield row
        yield compared("The same, against a million", ours.seconds, million.seconds, 12)
        yield compared("Its peak memory, against pandas'", ours.peak, theirs.peak, 2, format_bytes)
