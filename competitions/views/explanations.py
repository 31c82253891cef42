import math
from itertools import accumulate
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from scoring.mechanism import Mechanism

from ..boards.explanations import explain_entry
from ..boards.reading import LoadedBoard
from ..boards.uncertainty import uncertainty_of
from ..core.http import PAGE_SIZE
from ..formats.base import pages_of
from ..formats.questions.explanations import Step
from ..people.access import Access
from .charts import Axis, Series, chart
from .figures import blind_chance, figure_texts
from .guards import tournament_page
from .leaderboard import chosen_board
from .lotteries import unasked_lotteries
from .responses import paged, show

MOST_BARS = 100
NAMED_SWINGS = 3
CHECKPOINTS_A_PAGE = 500


@require_safe
@tournament_page
def explanation(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    scope, wanted = chosen_board(request, access)
    explained = explain_entry(access, scope, wanted, number)
    board, mechanism, steps = explained.board, explained.mechanism, explained.steps
    ranking, uncertainty = board.rankings[mechanism.name], uncertainty_of(board, mechanism.name)
    order = "cost" if request.GET.get("order") == "cost" else "question"
    has_losses = mechanism.rests_on_losses
    checkpoints = explained.options.get("checkpoints", 1)
    size = min(PAGE_SIZE, CHECKPOINTS_A_PAGE // checkpoints)
    ranks = {name: each.rank_of(number) for name, each in board.rankings.items()}
    pages, board_page = pages_of(access.tournament), (ranking.position_of(number) or 0) // PAGE_SIZE
    texts = pages.score_texts(mechanism, ranking.scores[board_page * PAGE_SIZE :][:PAGE_SIZE].tolist())
    unasked = unasked_lotteries(request, access.tournament)
    return show(
        request,
        access,
        "explanation",
        explained=explained,
        scope=scope,
        mechanism=mechanism,
        refusal=board.refusals.get(wanted),
        placings=[(pages.mechanism(name), ranks[name]) for name in board.mechanisms if name not in unasked],
        unasked_lotteries=unasked.intersection(board.mechanisms),
        ranks=ranks,
        ranked=ranking.ranked,
        blind_chance=blind_chance(ranking.ranked),
        board_page=board_page + 1,
        score=None if explained.score is None else texts[explained.score],
        uncertainty=uncertainty,
        figures=figure_texts(uncertainty.of(number, explained.rank)),
        order=order,
        page=paged(request, _costliest_first(steps, mechanism) if order == "cost" else steps, size),
        checkpoints=checkpoints,
        calls=_calls(board, mechanism, steps),
        luck=_luck([(step.luck, step) for step in steps if has_losses and step.luck is not None]),
        **_columns(steps, has_losses),
    )


def _calls(board: LoadedBoard, mechanism: Mechanism, steps: list[Step]) -> dict[str, Any]:
    """An entry's best and worst questions, beside the average entrant's or, until that is known, its own."""
    intervals = uncertainty_of(board, "standard" if mechanism.lottery else mechanism.name).intervals
    usual = intervals.usual if intervals else None
    own = [step.line.loss for step in steps]
    if not mechanism.rests_on_losses:
        gains = [step.line.contribution * (1 if mechanism.higher_wins else -1) for step in steps]
    elif usual is not None and len(usual) == len(steps):
        gains = (usual - own).tolist()
    else:
        usual, gains = None, [math.fsum(own) / len(own) - loss for loss in own]
    ordered, widest = (
        sorted(zip(gains, steps, strict=True), key=lambda each: -each[0]),
        max(map(abs, gains), default=0),
    )
    bars = [(step, gain, f"{100 * abs(gain) / widest:.0f}") for gain, step in ordered if abs(gain) > 1e-9]
    return {
        "helped": [bar for bar in bars[:NAMED_SWINGS] if bar[1] > 0],
        "hurt": [bar for bar in bars[::-1][:NAMED_SWINGS] if bar[1] < 0],
        "better": sum(gain > 0 for _, gain, _ in bars),
        "beside_others": usual is not None or not mechanism.rests_on_losses,
    }


def _costliest_first(steps: list[Step], mechanism: Mechanism) -> list[Step]:
    return sorted(steps, key=lambda step: step.line.contribution, reverse=not mechanism.higher_wins)


def _columns(steps: list[Step], has_losses: bool) -> dict[str, Any]:
    has_panels = any(step.line.panel_size for step in steps)
    has_chances = any(step.line.chance is not None for step in steps)
    has_parts = any(step.line.outcome_loss is not None for step in steps)
    largest = max((abs(step.line.contribution) for step in steps), default=0) or 1
    digits = max(4, 3 - math.floor(math.log10(largest)))  # a part of a long board's score is tiny
    return {
        "has_panels": has_panels,
        "has_chances": has_chances,
        "has_losses": has_losses,
        "has_parts": has_parts,
        "has_wide": any(step.question.shape.has_points for step in steps),
        "columns": 5 + has_losses + 2 * has_panels + has_parts + has_chances,
        "digits": digits,
        "fine_digits": digits + 1,
    }


def _luck(swings: list[tuple[float, Step]]) -> dict[str, Any] | None:
    if not swings:
        return None
    ordered = sorted(swings, key=lambda swing: swing[0])
    return {
        "mean": sum(luck for luck, _ in swings) / len(swings),
        "swings": [
            ("Luckiest", [step for luck, step in ordered[::-1][:NAMED_SWINGS] if luck > 0]),
            ("Unluckiest", [step for luck, step in ordered[:NAMED_SWINGS] if luck < 0]),
        ],
        "chart": _luck_chart([(step.question.number, luck) for luck, step in swings]),
    }


def _luck_chart(points: list[tuple[int, float]]) -> dict[str, Any]:
    numbers, heights = [number for number, _ in points], [luck for _, luck in points]
    across = Axis.spanning("Question", [min(numbers) - 0.5, max(numbers) + 0.5], whole=True)
    if len(points) > MOST_BARS:
        heights = list(accumulate(heights))
        series = [Series("Luck so far", list(zip(numbers, heights, strict=True)))]
        description = "The running total of luck: it climbs where outcomes helped, and falls where they hurt."
    else:
        # A bar of no height keeps the two series' bars equally wide.
        series = [
            Series("Helped", [(number, max(luck, 0)) for number, luck in points], "bars"),
            Series("Hurt", [(number, min(luck, 0)) for number, luck in points], "bars"),
        ]
        description = (
            "How much loss each question's outcome saved or cost, beyond what the reference expected."
        )
    return chart(description, across, Axis.spanning("Loss saved", [0, *heights]), *series)
