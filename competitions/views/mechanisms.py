"""Pages about the mechanisms themselves. They read no tournament."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import patch_vary_headers
from django.views.decorators.http import require_safe

from scoring import registry
from scoring.grid import SCALE
from scoring.lab.worlds import PLAYED

from ..core.costly_work import COMPUTING
from ..experiments.examples import ONE_COIN, THREE_QUESTIONS, Example, Worked, chances_beforehand, work_out
from .forms.playground import PlaygroundForm
from .guards import page

CHOOSE_WHEN = {
    "blend": "Choose it when you cannot know beforehand how much luck the outcomes will hold, "
    "which is usual.",
    "standard": "Choose it when everyone must understand the rule, or outcomes hold little luck, "
    "as in a quiz.",
    "womac": "Choose it to find skill from a few really uncertain questions, when entrants work alone.",
    "peer_log": "Choose it when entrants know it from Metaculus or ACX, or will answer different questions.",
    "elf": "Choose this lottery when honest forecasts matter more than who wins.",
    "ftrl": "Choose this lottery for nearly honest forecasts, when you have hundreds of questions or more.",
}


@require_safe
@page
def comparison(request: HttpRequest) -> HttpResponse:
    known = registry.mechanisms()
    advice = [(name, known[name].title, _when(name)) for name in dict.fromkeys([*CHOOSE_WHEN, *known])]
    return render(request, "competitions/comparison.html", {"mechanisms": known.values(), "advice": advice})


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
        "when": _when(name),
        "picture": _picture(worked) if lines else None,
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
        with COMPUTING.admit_if(bool(request.GET)):  # the opening example is worked out once
            context |= _played(form.example())
    template = "parts/played" if "HX-Request" in request.headers else "playground"
    response = render(request, f"competitions/{template}.html", context)
    patch_vary_headers(response, ["HX-Request"])
    return response


def _when(name: str) -> str:
    return CHOOSE_WHEN.get(name) or registry.get(name).strength


def _picture(worked: Worked) -> dict[str, Any]:
    """The first question as a line from 0% to 100%, and everyone's final standing as bars."""

    def across(percent: float) -> str:
        return f"{30 + 3.6 * percent:.1f}"

    question, line = THREE_QUESTIONS.questions[0], worked.placings[0].lines[0]
    reference, is_lottery = 100 * line.reference[0] / SCALE, worked.mechanism.lottery
    targets = {"Her panel": reference} if line.panel_size else {}
    if not line.panel_size or line.outcome_loss is not None:
        targets["What happened"] = 100 * question.happened
    sizes = [each.chance if is_lottery else abs(each.value) for each in worked.placings]
    return {
        "dots": [
            (name, across(said)) for name, said in zip(THREE_QUESTIONS.names, question.forecasts, strict=True)
        ],
        "gaps": [
            (label, across(question.forecasts[0]), across(to), 78 + 26 * row)
            for row, (label, to) in enumerate(targets.items())
        ],
        "height": 70 + 26 * len(targets),
        "bars": [
            (each, f"{100 * size / (max(sizes) or 1):.0f}")
            for each, size in zip(worked.placings, sizes, strict=True)
        ],
    }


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
    """The table's rows, as (name, one cell for each mechanism), with None where a mechanism refused."""
    return [
        (name, [column[row] if column else None for column in columns])
        for row, name in enumerate(example.names)
    ]
