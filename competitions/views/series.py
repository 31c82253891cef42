"""A series: its table, a person's entries in it, and hosting it."""

from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.html import format_html_join
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from ..core.errors import Conflict, Forbidden
from ..core.http import csv_download
from ..core.kept_values import refilled
from ..models import Tournament
from ..series import consent, hosting
from ..series.access import SeriesAccess, access_to_series, free_tournaments
from ..series.changes import changes_seen, counted_text
from ..series.rows import Row, Standings, gradebook
from .console.stale import is_valid_and_fresh
from .forms.fields import changed
from .forms.series import NewSeriesForm, SeriesForm
from .guards import View, account_page, page, posted, refusals_as_messages, refusals_into, sign_in
from .responses import paged, searched, typed

COLUMNS = 5  # the latest results that have one on a wide screen


def series_page(role: str = "", otherwise: str = "") -> Any:
    """The view gets a `SeriesAccess` in place of the slug. `role` names what the reader must have of it."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, series: str) -> HttpResponseBase:
            access = access_to_series(series, request.user)
            if role and not request.user.is_authenticated:
                return sign_in(request)
            if role and not getattr(access, role):
                raise Forbidden("forbidden", otherwise)
            return view(request, access)

        return page(guarded)

    return decorate


series_host_page = series_page("hosts_any", "This page is for the hosts of this series' tournaments.")


@require_safe
@series_page()
def table(request: HttpRequest, access: SeriesAccess) -> HttpResponse:
    own = consent.own_entries(access)
    standings = Standings(access, own, searched(request))
    rows, columns = paged(request, standings), range(len(access.published))[-COLUMNS:]
    own_best = standings.own_best()
    return _show(
        request,
        access,
        "table",
        page=rows,
        rows=[_worded(row, columns) for row in rows],
        tournaments=_states(access, own_best)[::-1],
        headings=[access.published[at].tournament.title for at in columns],
        search=searched(request),
        counted=counted_text(access.series.best),
        changes=changes_seen(access),
        is_asked=any(each.is_asked for each in own),
        own_best=own_best,
    )


@require_http_methods(["GET", "HEAD", "POST"])
@series_page("is_signed_in")
def entries(request: HttpRequest, access: SeriesAccess) -> HttpResponse:
    if request.method == "POST":
        with refusals_as_messages(request):
            linked = "link" in request.POST
            consent.answer(access, request.POST.getlist("entry"), linked=linked)
            messages.success(request, "Linked." if linked else "Kept apart.", "saved")
        return redirect(request.path)
    own = consent.own_entries(access)
    return _show(request, access, "entries", own=own, asked=[each for each in own if each.is_asked])


@require_http_methods(["GET", "HEAD", "POST"])
@account_page
def new(request: HttpRequest) -> HttpResponse:
    free = list(free_tournaments(request.user))
    form = NewSeriesForm(posted(request), free=free, chosen=request.GET.getlist("tournament"))
    if form.is_valid():
        with refusals_into(form):
            series = hosting.create_series(host=request.user, **form.cleaned_data)
            messages.success(request, "Your series is ready.", "saved")
            return redirect(series)
    return render(request, "competitions/series/new.html", {"form": refilled(request, form), "free": free})


@require_http_methods(["GET", "HEAD", "POST"])
@series_host_page
def host(request: HttpRequest, access: SeriesAccess) -> HttpResponse:
    form = SeriesForm(posted(request), series=access.series)
    with refusals_into(form):
        if is_valid_and_fresh(form):
            hosting.update_series(access.series, host=request.user, **changed(form))
            messages.success(request, "Saved.", "saved")
            return redirect(request.path)
    if form.errors:
        access.series.refresh_from_db()
    return _show(
        request,
        access,
        "host",
        form=refilled(request, form),
        parts=[(part.tournament, access.may_take_out(part)) for part in access.parts],
        free=free_tournaments(request.user).reverse(),
        chosen=request.GET.get("tournament"),
    )


@require_POST
@series_host_page
def change_tournaments(request: HttpRequest, access: SeriesAccess) -> HttpResponse:
    series, adding = access.series, "add" in request.POST
    known = [part.tournament for part in access.parts]
    with refusals_as_messages(request):
        if adding:
            tournament = _among([*free_tournaments(request.user), *known], typed(request, "add"))
            hosting.add_tournament(series, tournament, host=request.user)
        else:
            tournament = _among(known, typed(request, "take_out"))
            hosting.take_out_tournament(series, tournament, host=request.user)
        messages.success(request, f"{'Added' if adding else 'Took out'} “{tournament}”.", "saved")
    if SeriesAccess(series, request.user).hosts_any:
        return redirect("competitions:host_series", series.slug)
    return redirect("competitions:home")


@require_safe
@series_page("is_host", "The gradebook is for those who host every tournament of this series.")
def gradebook_csv(request: HttpRequest, access: SeriesAccess) -> HttpResponseBase:
    return csv_download(f"{access.series.slug}-gradebook.csv", *gradebook(access))


def _show(request: HttpRequest, access: SeriesAccess, template: str, **context: Any) -> HttpResponse:
    context |= {"series": access.series, "reader": access}
    return render(request, f"competitions/series/{template}.html", context)


def _worded(row: Row, columns: range) -> tuple[Any, ...]:
    """The row, with its figures as text. A template takes several times as long over each one."""
    cells = format_html_join(
        "", '<td class="number other roomy">{}</td>', ([_cell(row, at)] for at in columns)
    )
    results, counted = len(row.results), len(row.counted)
    return (
        row,
        str(row.rank),
        f"{row.points:.1f}",
        f"{counted} of " * (counted < results) + str(results),
        cells,
    )


def _states(access: SeriesAccess, own: Row | None) -> list[tuple[Tournament, str]]:
    """Each tournament, with what the reader got in it."""
    states = dict.fromkeys(access.parts, "No result yet") | dict.fromkeys(access.published, "Published")
    for at, points in own.results.items() if own else ():
        dropped = ", not counted" if own and at not in own.counted else ""
        states[access.published[at]] = f"Your points: {points:.1f}{dropped}"
    return [(part.tournament, state) for part, state in states.items()]


def _cell(row: Row, column: int) -> str:
    if column not in row.results:
        return "–"
    return ("{:.1f}" if column in row.counted else "({:.1f})").format(row.results[column])


def _among(tournaments: list[Tournament], slug: str) -> Tournament:
    for tournament in tournaments:
        if tournament.slug == slug:
            return tournament
    raise Conflict(
        "changed", "Nothing was saved, because that tournament has moved since you opened the page."
    )
