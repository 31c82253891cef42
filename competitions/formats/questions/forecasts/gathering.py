"""Everyone's standing forecasts on many questions, in one pass over their rows.

The database joins each question's rows into strings, because a Python object a row is most of the cost.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import chain
from typing import NamedTuple

import numpy as np
from django.db import connection, transaction
from django.utils import timezone
from numpy.typing import NDArray

from competitions.models import Entrant, Forecast, Question, StandingForecasts
from competitions.models.boards import INTEGERS
from scoring.cutoffs import MICROSECOND, places_from
from scoring.grid import MISSED
from scoring.kinds.text import EPOCH, unpack
from scoring.sheet import rows_at_places

Rows = NDArray[np.int32]  # a question's part of a sheet: its width at each moment, by entrant number
History = NDArray[np.int64]  # for each forecast: its id, entrant, time in microseconds, and what it gives
Moments = Mapping[Question, Sequence[datetime]]

ROWS_A_QUERY = 1_000_000  # if everyone has answered everything once
IDS_A_QUERY = 5_000
UNTIMED = -(2**62)  # before any cutoff
FEW = 0.1  # of a tournament's questions: SQLite finds so few by question, and more by entrant


class _Standing(NamedTuple):
    """The standing forecasts of some of the entrants on one question."""

    question: Question
    numbers: NDArray[np.int64]
    found: NDArray[np.int64]  # (moments, width, entrants) of units, or of ids where a forecast is points


def stored_rows(question: Question, cutoff: datetime, checkpoints: int = 1) -> Rows | None:
    """A question's stored standing forecasts at this cutoff, or None until a worker has gathered them."""
    rows = question.shape.width * len(question.schedule(checkpoints).live(cutoff))
    if not rows:
        return np.empty((0, 0), INTEGERS)
    stored = StandingForecasts.objects.filter(question=question, cutoff=cutoff, checkpoints=checkpoints)
    data = stored.values_list("data", flat=True).first()
    return None if data is None else np.frombuffer(data, INTEGERS).reshape(rows, -1)


def gather_rows(wanted: Moments, on_progress: Callable[[float], None] = lambda done: None) -> dict[int, Rows]:
    """The standing forecasts at the wanted moments, by question number. All must be of one tournament."""
    ids, numbers = _entrants(wanted)
    size = numbers.max(initial=0) + 1
    gathered = {
        question.number: np.full((len(moments) * question.shape.width, size), MISSED, INTEGERS)
        for question, moments in wanted.items()
    }
    for question, columns, found in _standing(wanted, ids, numbers, on_progress):
        rows = _curves(question, found[:, 0]) if question.shape.has_points else found
        gathered[question.number][:, columns] = rows.reshape(-1, len(columns))
    return gathered


def standing_packed(question: Question, moments: Sequence[datetime]) -> tuple[list[str], NDArray[np.int64]]:
    """A distribution question's distinct standing forecasts, and an index into them.

    The index has shape (moments, entrants by number).
    """
    wanted = {question: moments}
    ids, numbers = _entrants(wanted)
    standing = np.full((len(moments), numbers.max(initial=0) + 1), MISSED)
    for _, columns, found in _standing(wanted, ids, numbers, lambda done: None):
        standing[:, columns] = found[:, 0]
    return _distinct(standing)


def _curves(question: Question, ids: NDArray[np.int64]) -> Rows:
    distinct, places = _distinct(ids)
    return rows_at_places(question.shape, lambda place: unpack(distinct[place]), places)


def _distinct(ids: NDArray[np.int64]) -> tuple[list[str], NDArray[np.int64]]:
    used, inverse = np.unique(ids, return_inverse=True)
    packed: dict[int, str] = {}
    for start in range(0, len(used), IDS_A_QUERY):
        packed |= Forecast.objects.filter(pk__in=used[start : start + IDS_A_QUERY].tolist()).values_list(
            "pk", "packed"
        )
    distinct = sorted(set(packed.values()))
    place_of = {text: place for place, text in enumerate(distinct)}
    places = np.array([MISSED if pk == MISSED else place_of[packed[pk]] for pk in used.tolist()], np.int64)
    return distinct, places[inverse].reshape(ids.shape)


def _entrants(wanted: Moments) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The ids of the tournament's entrants in rising order, and their numbers."""
    tournaments = {question.tournament_id for question in wanted}
    listed = Entrant.objects.filter(tournament__in=tournaments).order_by().values_list("pk", "number")
    pairs = np.fromiter(chain.from_iterable(listed), np.int64).reshape(-1, 2)
    ids, numbers = pairs[pairs[:, 0].argsort()].T
    return ids, numbers


def _standing(
    wanted: Moments, ids: NDArray[np.int64], numbers: NDArray[np.int64], on_progress: Callable[[float], None]
) -> Iterator[_Standing]:
    """The standing forecasts, for a batch of entrants at a time.

    An entrant's rows lie together in the table, while a question's are spread all over it.
    """
    questions = {question.pk: question for question, moments in wanted.items() if moments}
    moments = {pk: list(map(_microseconds, wanted[each])) for pk, each in questions.items()}
    step = max(1, ROWS_A_QUERY // max(len(questions), 1))
    for start in range(0, len(ids) if questions else 0, step):
        some = ids[start : start + step]
        for pk, history in _histories(list(questions.values()), some[0], some[-1]):
            history = history[np.lexsort((history[:, 0], history[:, 2]))]  # oldest first
            first_moments = np.searchsorted(moments[pk], history[:, 2], side="right")
            places = places_from(
                np.searchsorted(some, history[:, 1]), first_moments, len(moments[pk]), len(some)
            )
            found = np.where(places[..., None] == MISSED, MISSED, history[places, 3:])
            yield _Standing(questions[pk], numbers[start : start + step], found.transpose(0, 2, 1))
        on_progress(min(1, (start + step) / len(ids)))


def _microseconds(at: datetime) -> int:
    """A time in microseconds, as a `History` has it.

    SQLite holds times in the connection's zone, which a project can set.
    """
    if connection.vendor == "sqlite":
        at = timezone.make_naive(at, connection.timezone).replace(tzinfo=UTC)
    return (at - EPOCH) // MICROSECOND


def _histories(questions: list[Question], first: int, last: int) -> Iterator[tuple[int, History]]:
    """Each question's id, with its forecasts by entrants `first` to `last`.

    A distribution's points are long and may never stand, so the forecast's id takes their place.
    """
    read = _from_postgresql if connection.vendor == "postgresql" else _from_sqlite
    for has_points, given in (False, "packed"), (True, "id"):
        if alike := {each.pk: each for each in questions if each.shape.has_points == has_points}:
            yield from read(alike, given, f"BETWEEN {first} AND {last}")


def _from_postgresql(
    questions: dict[int, Question], given: str, entrants: str
) -> Iterator[tuple[int, History]]:
    made_at = f"COALESCE((date_part('epoch', made_at) * 1e6)::bigint, {UNTIMED})"
    row = f"concat_ws(',', id, entrant_id, {made_at}, {given})"
    with transaction.atomic(), connection.cursor() as cursor:
        # With less memory it reads whole pages to find each row, and compiling never pays.
        cursor.execute("SELECT set_config('work_mem', '64MB', true), set_config('jit', 'off', true)")
        cursor.execute(
            f"SELECT question_id, count(*), string_agg({row}, ',') "
            f"FROM {Forecast._meta.db_table} WHERE entrant_id {entrants} "
            f"AND question_id IN ({', '.join(map(str, questions))}) GROUP BY question_id"
        )
        found = cursor.fetchall()
    for pk, count, text in found:
        yield pk, _integers(text).reshape(count, -1)


def _from_sqlite(questions: dict[int, Question], given: str, entrants: str) -> Iterator[tuple[int, History]]:
    """SQLite is slow to join a row's columns and to read times, so NumPy does both."""
    tournament = next(iter(questions.values())).tournament_id
    if len(questions) < FEW * Question.objects.filter(tournament=tournament).count():
        rows, question_id = f"INDEXED BY forecasts_by_time WHERE entrant_id {entrants}", "question_id"
    else:
        # Left to itself it goes by question, and reads a page for each row. The + keeps it from that.
        own = f"SELECT id FROM {Entrant._meta.db_table} WHERE tournament_id = {tournament} AND id {entrants}"
        rows, question_id = f"INDEXED BY own_forecasts_by_time WHERE entrant_id IN ({own})", "+question_id"
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT question_id, group_concat(id), group_concat(entrant_id), "
            f"group_concat(COALESCE(made_at, 'NaT')), group_concat({given}) FROM {Forecast._meta.db_table} "
            f"{rows} AND {question_id} IN ({', '.join(map(str, questions))}) GROUP BY {question_id}"
        )
        found = cursor.fetchall()
    for pk, ids, entrant_ids, times, values in found:
        made_at = np.array(times.split(","), "datetime64[us]").view(np.int64).clip(min=UNTIMED)
        given_values = _integers(values).reshape(len(made_at), -1)
        yield pk, np.column_stack([_integers(ids), _integers(entrant_ids), made_at, given_values])


def _integers(text: str) -> NDArray[np.int64]:
    return np.fromstring(text, np.int64, sep=",")
