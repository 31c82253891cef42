"""Pages about the mechanisms themselves. They read no tournament."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import patch_vary_headers
from django.views.decorators.http import require_safe

from scoring import registry
from scoring.grid import SCALE
from scoring.lab.worlds import PLAYED

from ..experiments.examples import ONE_COIN, THREE_QUESTIONS, Example, chances_beforehand, work_out
from .forms.playground import PlaygroundForm
from .guards import page


@require_safe
@page
def comparison(request: HttpRequest) -> HttpResponse:
    return render(request, "competitions/comparison.html", {"mechanisms": registry.mechanisms().values()})


@require_safe
@page
def mechanism(request: HttpRequest, name: str) -> HttpResponse:
    if name not in registry.mechanisms():
        raise Http404("No such mechanism.")
    worked = work_out(THREE_QUESTIONS, name)
    lines = worked.placings[0].lines if worked.placings else []
    context = {
        "mechanisms": registry.mechanisms().values(),
        "mechanism": worked.mechanism,
        "example": THREE_QUESTIONS,
        "worked": worked,
        "steps": [
            {"said": toss.forecasts[0], "reference": line.reference[0] / SCALE, "line": line}
            for toss, line in zip(THREE_QUESTIONS.questions, lines, strict=False)
        ],
        "total": sum(line.contribution for line in lines),
        "playable": name in PLAYED,
    }
    return render(request, [f"competitions/mechanisms/{name}.html", "competitions/mechanism.html"], context)


@require_safe
@page
def playground(request: HttpRequest) -> HttpResponse:
    form = PlaygroundForm(request.GET)
    if changed := form.changes().get(request.GET.get("change", "")):
        form = PlaygroundForm.showing(changed)
    context: dict[str, Any] = {"form": form, "mechanisms": registry.mechanisms().values()}
    if form.is_valid():
        context |= _played(form.example())
    template = "parts/played" if "HX-Request" in request.headers else "playground"
    response = render(request, f"competitions/{template}.html", context)
    patch_vary_headers(response, ["HX-Request"])
    return response


def _played(example: Example) -> dict[str, Any]:
    worked = [work_out(example, name) for name in PLAYED]
    beforehand = [chances_beforehand(example, name) for name in PLAYED]
    return {
        "example": example,
        "is_one_coin": example.ending((True,) * len(example.questions)) == ONE_COIN,
        "worked": worked,
        "beforehand": _by_forecaster(example, beforehand),
        "afterwards": _by_forecaster(example, [each.placings for each in worked]),
    }


def _by_forecaster(example: Example, columns: list[list[Any]]) -> list[tuple[str, list[Any]]]:
    """(name, a cell a mechanism), with None where one is refused."""
    return [
        (name, [column[row] if column else None for column in columns])
        for row, name in enumerate(example.names)
    ]
