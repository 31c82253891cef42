from itertools import groupby
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from scoring.lab.verdicts import FEWEST_SAMPLES

from ..core.errors import Forbidden
from ..experiments import planning
from .forms.experiments import PlannerForm
from .guards import account_page


@require_safe
@account_page
def planner(request: HttpRequest) -> HttpResponse:
    if not planning.may_plan(request.user):
        raise Forbidden(
            "may_not_host", "The planner is for hosts. The `simulate` command does the same for anyone."
        )
    form = PlannerForm(request.GET or None)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        plan = planning.plan(**form.cleaned_data)
        context |= {"plan": plan, "rows": zip(plan.selection.picks, plan.needs, strict=True)}
        gains = planning.plan_strategies(**form.cleaned_data)
        if gains.trials >= FEWEST_SAMPLES:
            by_strategy = groupby(gains.gains, lambda gain: gain.strategy_title)
            context |= {"gains": gains, "by_strategy": [(title, list(row)) for title, row in by_strategy]}
    return render(request, "competitions/planner.html", context)
