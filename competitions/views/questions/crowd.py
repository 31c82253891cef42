"""The Crowd tab: what the crowd says now, and how it has done."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_safe

from scoring.grid import SCALE
from scoring.kinds import Distribution, Shape
from scoring.kinds.distribution import USUAL_LEVELS

from ...core.http import public_csv_download
from ...formats.questions.calls import calibration
from ...formats.questions.crowd import outlook
from ...formats.questions.crowd.reading import crowd_history, crowds_shown, sees_every_crowd
from ...formats.questions.crowd.record import CrowdRow, crowd_rows
from ...formats.questions.status import SeenQuestion
from ...models import Scope
from ...people.access import Access
from ..charts import Axis, Series, chart
from ..guards import tournament_page
from ..responses import paged, show
from ..sharing import embeddable
from .charts import CROWD, MEDIAN, calibration_chart, charted_until, history_chart

CHARTED = 2  # of the questions that have moved most this week
POOLS = {"crowd": CROWD, "median": MEDIAN, "online": "Multiplicative Weights"}


@require_safe
@tournament_page
def crowd(request: HttpRequest, access: Access) -> HttpResponse:
    if not (questions := outlook.awaiting_outcomes(access)):
        return _record(request, access, has_open=False)
    page = paged(request, questions)
    listed, shown = outlook.outlooks(access, list(page)), crowds_shown(access, list(page))
    movers = sorted((each for each in listed if each.change_text), key=_movement, reverse=True)
    return show(
        request,
        access,
        "questions/crowd",
        page=page,
        listed=[
            (
                each,
                _width(each.seen.question.shape, each.crowd.rows if each.crowd else None),
                each.seen.question.pk in shown,
            )
            for each in listed
        ],
        charted=[(each.seen.question, _history(access, each.seen)) for each in movers[:CHARTED]],
        any_shown=any(each.crowd for each in listed),
        sees_all=sees_every_crowd(access),
        has_open=True,
    )


@require_safe
@tournament_page
def crowd_csv(request: HttpRequest, access: Access) -> HttpResponseBase:
    shown, name = outlook.shown_outlooks(access), f"{access.tournament.slug}-crowd.csv"
    return public_csv_download(name, outlook.CSV_COLUMNS, outlook.csv_rows(shown), len(shown))


@embeddable("competitions/questions/crowd_embed.html")
def embed(access: Access, count: int) -> dict[str, Any]:
    return {"listed": outlook.shown_outlooks(access)[:count]}


@require_safe
@tournament_page
def record(request: HttpRequest, access: Access) -> HttpResponse:
    return _record(request, access, has_open=bool(outlook.awaiting_outcomes(access)))


def _record(request: HttpRequest, access: Access, *, has_open: bool) -> HttpResponse:
    # The private board may cover the private questions alone.
    rows, updating = crowd_rows(access, Scope.PRIVATE) if access.sees_private else ([], False)
    if not rows:
        rows, updating = crowd_rows(access, Scope.PUBLIC)
    page = paged(request, rows[::-1])
    bins = calibration(
        (row.question.shape, said, row.question.outcome_units) for row in rows if (said := row.said["crowd"])
    )
    names = POOLS | {"best": "The best entrant"}
    return show(
        request,
        access,
        "questions/crowd_record",
        page=page,
        updating=updating,
        has_open=has_open,
        resolved=[(row, _width(row.question.shape, row.said["crowd"])) for row in page],
        losses=[(name, rows[-1].totals[key] / len(rows)) for key, name in names.items() if rows],
        chart=_regret_chart(rows) if rows else None,
        calibration_chart=calibration_chart(bins, CROWD) if bins else None,
    )


def _movement(each: outlook.Outlook) -> int:
    assert each.crowd and each.week_ago
    return max(abs(now - then) for now, then in zip(each.crowd.rows, each.week_ago, strict=True))


def _history(access: Access, seen: SeenQuestion) -> dict[str, Any] | None:
    history = [(point.at, point.rows) for point in crowd_history(access, seen) or []]
    return history_chart(seen.question.shape, {CROWD: history}, charted_until(seen))


def _width(shape: Shape, rows: Sequence[int] | None) -> str:
    """A bar's width in percent: the chance of yes or of the leading option, or the place in the range."""
    if not rows:
        return "0"
    share = shape.reaches(rows, USUAL_LEVELS[1]) if isinstance(shape, Distribution) else max(rows) / SCALE
    return f"{100 * share:.0f}"


def _regret_chart(rows: list[CrowdRow]) -> dict[str, Any]:
    lines = {name: [0, *(row.regret(key) for row in rows)] for key, name in POOLS.items()}
    return chart(
        "Each one's total error, less that of the best entrant so far. Below zero, it is ahead of everyone.",
        Axis.spanning("Outcomes so far", [0, len(rows)], whole=True),
        Axis.spanning("Behind the best entrant", [value for line in lines.values() for value in line]),
        *(
            Series(name, list(enumerate(line)), "line" if name == CROWD else "guide", colour)
            for (name, line), colour in zip(lines.items(), (2, 1, 3), strict=True)
        ),
    )
