from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_POST

from ...experiments.comparisons import cancel_experiment, start_experiment
from ...models import Run
from ...people.access import Access
from ..charts import Axis, Series, chart
from ..forms.experiments import ExperimentForm
from ..guards import host_page, posted, refusals_into
from ..lotteries import unasked_lotteries
from ..responses import show


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def experiments(request: HttpRequest, access: Access) -> HttpResponse:
    unasked = unasked_lotteries(request, access.tournament)
    form = ExperimentForm(posted(request), leave_out=unasked)
    if form.is_valid():
        with refusals_into(form):
            start_experiment(access.tournament, host=request.user, **form.cleaned_data)
            return redirect(request.path)
    run = access.tournament.runs.filter(kind=Run.Kind.EXPERIMENT).order_by("-id").first()
    results = run.result["results"] if run and run.result else []
    correlated = any(result["spearman"] is not None for result in results)
    charts = [
        _chart(
            results,
            "spearman",
            "Rank correlation",
            "How well each ranking foretold accuracy. Higher is better.",
        ),
        _chart(
            results,
            "winner_loss",
            "Winner's loss",
            "Each winner's loss on the held-out questions. Lower is better.",
        ),
    ]
    return show(
        request,
        access,
        "questions/console/experiments",
        form=form,
        unasked_lotteries=unasked,
        run=run,
        correlated=correlated,
        charts=[each for each in charts if each],
    )


@require_POST
@host_page
def cancel(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    run = get_object_or_404(access.tournament.runs, pk=pk, kind=Run.Kind.EXPERIMENT)
    cancel_experiment(access.tournament, run, host=request.user)
    return redirect("competitions:experiments", access.tournament.slug)


def _chart(
    results: list[dict[str, Any]], measure: str, title: str, description: str
) -> dict[str, Any] | None:
    known = [result for result in results if result[measure] is not None]
    if not known:
        return None
    lines: dict[str, list[tuple[float, float]]] = {}
    for result in known:
        lines.setdefault(result["label"], []).append((result["train"], result[measure]))
    return chart(
        description,
        Axis.spanning("Questions scored", [result["train"] for result in known], whole=True),
        Axis.spanning(title, [0, *(result[measure] for result in known)]),
        *(Series(label, points, "line" if len(points) > 1 else "dots") for label, points in lines.items()),
    )
