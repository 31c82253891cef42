from typing import Any, Literal

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import dateformat
from django.views.decorators.http import require_http_methods, require_safe

from ..core.kept_values import refilled
from ..people.access import profile_of
from ..track_records.entries import as_entries, shareable_entrants
from ..track_records.exports import record_download
from ..track_records.figures import Figures
from ..track_records.reading import TrackRecord, own_track_record, shared_track_record
from ..track_records.sharing import linked_slugs, share_record, shared_as, shared_by, withdraw_record
from .charts import Axis, Series, chart
from .forms.track_records import ShareRecordForm
from .guards import account_page, page, posted, refusals_into
from .questions.charts import COLOUR_OF, CROWD, YOU, calibration_chart
from .responses import paged

ENTRIES_A_PAGE, TOPICS = 15, 15
DATE_FORMATS = {"day": "j M Y", "month": "M Y", "year": "Y"}


@require_safe
@account_page
def track_record(request: HttpRequest) -> HttpResponse:
    context = _record(request, own_track_record(request.user), YOU) | {"shared": shared_by(request.user)}
    return render(request, "competitions/track_records/own.html", context)


@require_safe
@account_page
def track_record_csv(request: HttpRequest) -> HttpResponseBase:
    return record_download(own_track_record(request.user))


@require_safe
@page
def shared_record(request: HttpRequest, token: str) -> HttpResponseBase:
    shared = shared_as(token)
    context = _record(request, shared_track_record(shared, request.user), "They") | {"shared": shared}
    return _unindexed(render(request, "competitions/track_records/shared.html", context))


@require_safe
@page
def shared_record_csv(request: HttpRequest, token: str) -> HttpResponseBase:
    return _unindexed(record_download(shared_track_record(shared_as(token), request.user)))


@require_http_methods(["GET", "HEAD", "POST"])
@account_page
def share(request: HttpRequest) -> HttpResponse:
    owner = request.user
    if "withdraw" in request.POST:
        withdraw_record(owner)
        messages.success(request, "The link no longer works, and your track record is private again.")
        return redirect("competitions:track_record")
    shared, entries = shared_by(owner), as_entries(shareable_entrants(owner))
    initial = {
        "name": (shared or profile_of(owner)).name,
        "tournaments": linked_slugs(shared) if shared else [],
    }
    form = ShareRecordForm(posted(request), initial=initial, entries=entries)
    if form.is_valid():
        with refusals_into(form):
            share_record(owner, **form.cleaned_data)
            messages.success(request, "Saved. Anyone who has the link below can see this record.")
            return redirect("competitions:share_record")
    context = {"form": refilled(request, form), "shared": shared, "has_entries": bool(entries)}
    return render(request, "competitions/track_records/share.html", context)


def _unindexed(response: HttpResponseBase) -> HttpResponseBase:
    response["X-Robots-Tag"] = "noindex"  # or a search engine's copy would outlast a withdrawal
    return response


def _record(request: HttpRequest, record: TrackRecord, who: str) -> dict[str, Any]:
    figures, entries = record.figures, paged(request, record.entries, ENTRIES_A_PAGE)
    style = DATE_FORMATS[figures.period]
    return {
        "record": record,
        "figures": figures,
        "who": who,
        "page": entries,
        "rows": record.rows(list(entries)),
        "periods": [(dateformat.format(start, style), each) for start, each in figures.over_time],
        "topics": figures.topics[:TOPICS] if any(topic for topic, _ in figures.topics) else [],
        "time_chart": _time_chart(figures, who) if figures.accuracy.compared else None,
        "calibration_chart": calibration_chart(figures.calibration, who) if figures.calibration else None,
    }


def _time_chart(figures: Figures, who: str) -> dict[str, Any]:
    periods = [(start, each) for start, each in figures.over_time if each.compared]
    own = [(start.toordinal(), each.compared_loss or 0) for start, each in periods]
    crowd = [(start.toordinal(), each.crowd_loss or 0) for start, each in periods]
    ends = sorted({periods[0][0], periods[-1][0]})
    ticks = [(day.toordinal(), dateformat.format(day, DATE_FORMATS[figures.period])) for day in ends]
    margin = max(own[-1][0] - own[0][0], 1) / 20
    style: Literal["line", "dots"] = "line" if periods[1:] else "dots"
    return chart(
        f"The average loss in each {figures.period}, on the questions that had a crowd. Lower is better.",
        Axis("", own[0][0] - margin, own[-1][0] + margin, ticks),
        Axis.spanning("Loss", [0, *(loss for _, loss in own + crowd)]),
        Series(who, own, style, COLOUR_OF[YOU]),
        Series(CROWD, crowd, style, COLOUR_OF[CROWD]),
    )
