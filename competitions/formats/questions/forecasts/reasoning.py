"""Why entrants forecast as they did. Others read it only when they may see the forecast."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache

from django.db.models import Max, Q, QuerySet

from competitions.core.errors import Conflict
from competitions.models import Entrant, Forecast, Question, Reasoning, User
from competitions.models.forecasts import OLDEST_FIRST
from competitions.people.access import Access
from competitions.people.host_actions import ANY_STAGE, host_action
from scoring.cutoffs import standing_at

from ..status import SeenQuestion, Status

SHOWN = (Entrant.Status.ACTIVE, Entrant.Status.HOST)  # whose reasoning others can read


def attach_reasoning(
    texts: Mapping[tuple[int, int, datetime | None], str],
    among: QuerySet[Forecast],
    author: User | None = None,
) -> None:
    """Store the reasoning of forecasts that have just been inserted.

    `texts` is keyed by entrant id, question id and time, because inserting does not read the forecasts' ids
    back.
    """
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


def readable_reasoning(access: Access, seen: SeenQuestion) -> dict[int, datetime | None]:
    """Forecasts' times by id, newest first: for each entrant, their last reasoning that this reader may see.

    Hosts see any, and observers see what is behind the live crowd. Others see that of a forecast which was
    scored, once they have seen the question resolve.
    """
    question, ending = seen.question, seen.resolution
    written = Reasoning.objects.filter(question=question)
    if access.is_host or (ending is None and access.is_observer):
        in_crowd = Q() if access.is_host else Q(hidden=False, forecast__entrant__status=Entrant.Status.ACTIVE)
        latest = written.filter(in_crowd).values_list("forecast__entrant")
        rows = latest.annotate(Max("pk"), Max("forecast__made_at"))
        return dict(sorted(((pk, made_at) for _, pk, made_at in rows), reverse=True))
    if ending is None or seen.status != Status.RESOLVED:
        return {}
    moments = question.schedule(access.tournament.checkpoints).live(ending.cutoff)
    scored = _scored_reasoning(question.pk, tuple(moments), ending.resolved_at)
    withheld = (
        {
            *written.filter(hidden=True).values_list("forecast__entrant", flat=True),
            *access.tournament.entrants.exclude(status__in=SHOWN).values_list("pk", flat=True),
        }
        if scored
        else ()
    )
    return {pk: made_at for pk, entrant, made_at in scored if entrant not in withheld}


@lru_cache(maxsize=256)
def _scored_reasoning(
    question: int, moments: tuple[datetime, ...], resolved_at: datetime
) -> list[tuple[int, int, datetime | None]]:
    """Each entrant's last scored forecast that has reasoning, as (id, entrant id, time), newest first.

    It can be cached, because a question that has been seen to resolve takes no more forecasts.
    """
    written, histories = Reasoning.objects.filter(question=question), defaultdict(list)
    forecasts = Forecast.objects.filter(question=question, entrant__in=written.values("forecast__entrant"))
    for entrant, pk, made_at in forecasts.order_by(*OLDEST_FIRST).values_list("entrant", "pk", "made_at"):
        histories[entrant].append((pk, made_at))
    reasoned, found = set(written.values_list("pk", flat=True)), []
    for entrant, history in histories.items():
        scored = [pk for pk in standing_at(history, moments) if pk and pk in reasoned]
        found += [(pk, entrant, dict(history)[pk]) for pk in scored[-1:]]
    return sorted(found, reverse=True)


def reasoned_forecasts(ids: list[int]) -> QuerySet[Forecast]:
    """The forecasts for one page of the ids that `readable_reasoning` gives."""
    return (
        Forecast.objects.filter(pk__in=ids, reasoning__isnull=False)  # its author may have erased it since
        .select_related("entrant", "reasoning")
        .defer("note")
        .order_by("-id")
    )


def hide_reasoning(question: Question, entrant: Entrant, hidden: bool, *, host: User) -> None:
    """Hide all of one entrant's reasoning on a question, or show it again."""
    action = "hide reasoning" if hidden else "show reasoning"
    with host_action(
        question.tournament, by=host, action=action, subject=f"entrant {entrant.number}", stages=ANY_STAGE
    ) as entry:
        entry.details = {"key": question.key}
        if not Reasoning.objects.filter(question=question, forecast__entrant=entrant).update(hidden=hidden):
            raise Conflict("no_reasoning", "That entrant has no reasoning on this question.")
