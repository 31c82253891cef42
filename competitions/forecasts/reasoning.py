"""Why entrants forecast as they did. Others read it only when they may see the forecast."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from django.db.models import QuerySet

from scoring.cutoffs import NEVER, standing_at

from ..errors import Conflict
from ..models import Entrant, Forecast, Question, Reasoning, User
from ..models.forecasts import OLDEST_FIRST
from ..people.access import Access
from ..people.hosting import ANY_STAGE, host_action
from ..questions.status import SeenQuestion, Status


def attach_reasoning(
    texts: Mapping[tuple[int, int, datetime | None], str],
    among: QuerySet[Forecast],
    author: User | None = None,
) -> None:
    """By entrant id, question id and time, since forecasts are inserted without reading their ids back."""
    if not texts:
        return
    ids = {
        key[:3]: key[3] for key in among.order_by("id").values_list("entrant", "question", "made_at", "id")
    }
    # What a host has hidden stays hidden when its author updates.
    hidden = Reasoning.objects.filter(question__in={key[1] for key in texts}, hidden=True)
    silenced = set(hidden.values_list("forecast__entrant", "question"))
    Reasoning.objects.bulk_create(
        (
            Reasoning(
                forecast_id=ids[key], question_id=key[1], author=author, text=text, hidden=key[:2] in silenced
            )
            for key, text in texts.items()
        ),
        batch_size=500,
    )


def readable_reasoning(access: Access, seen: SeenQuestion) -> list[int]:
    """Forecast ids, newest first: for each entrant, their last reasoning that this reader may see.

    Hosts see any. Others see that of a forecast which was scored, once they have seen the question resolve.
    """
    question, ending = seen.question, seen.resolution
    if not access.is_host and seen.status != Status.RESOLVED:
        return []
    written = Reasoning.objects.filter(question=question)
    if not access.is_host:
        written = written.filter(hidden=False, forecast__entrant__status=Entrant.Status.ACTIVE)
    reasoned, histories = set(written.values_list("pk", flat=True)), defaultdict(list)
    forecasts = question.forecasts.filter(entrant__in=written.values("forecast__entrant")).order_by(
        *OLDEST_FIRST
    )
    for entrant, pk, made_at in forecasts.values_list("entrant", "pk", "made_at"):
        histories[entrant].append((pk, made_at))
    moments = question.schedule(access.tournament.checkpoints).live(ending.cutoff if ending else NEVER)
    found = []
    for history in histories.values():
        shown = [pk for pk, _ in history] if access.is_host else standing_at(history, moments)
        found += [pk for pk in shown if pk and pk in reasoned][-1:]
    return sorted(found, reverse=True)


def reasoned_forecasts(ids: list[int]) -> QuerySet[Forecast]:
    """A page of `readable_reasoning`."""
    return (
        Forecast.objects.filter(pk__in=ids)
        .select_related("entrant", "reasoning")
        .defer("note")
        .order_by("-id")
    )


def hide_reasoning(question: Question, entrant: Entrant, hidden: bool, *, host: User) -> None:
    """All of one entrant's on one question, or show it again."""
    action = "hide reasoning" if hidden else "show reasoning"
    with host_action(
        question.tournament, by=host, action=action, subject=f"entrant {entrant.number}", stages=ANY_STAGE
    ) as entry:
        entry.details = {"key": question.key}
        if not Reasoning.objects.filter(question=question, forecast__entrant=entrant).update(hidden=hidden):
            raise Conflict("no_reasoning", "That entrant has no reasoning on this question.")
