"""Questions as posts. A post and its question have one id."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.http import Http404

from scoring.grid import SCALE

from ...formats.questions.clarifications import full_description
from ...formats.questions.crowd.reading import SeenCrowd, latest_crowds
from ...formats.questions.forecasts.standing import latest_forecasts
from ...formats.questions.status import UNOPENED, SeenQuestion, Status, seen_question
from ...models import Forecast, Question, Tournament, User
from ...people.access import Access, access_to
from ...people.entrants import active_entrant_count
from .ids import pk_of, public_id
from .kinds import forecast_values, shape_json


def find_post(user: User, given: int) -> tuple[Access, SeenQuestion]:
    found = Question.objects.filter(pk=pk_of("question", given) or 0).values_list("pk", "tournament__slug")
    for pk, slug in found:
        access = access_to(slug, user)
        if (seen := seen_question(access, pk=pk)).status not in UNOPENED:
            return access, seen
    raise Http404("No such question.")


def posts_json(access: Access, questions: Sequence[SeenQuestion]) -> dict[int, dict[str, Any]]:
    """These questions as Metaculus' posts, by each question's primary key."""
    own, crowds = (
        latest_forecasts(access.entrant, (seen.question for seen in questions)) if access.entrant else {},
        latest_crowds(access, questions),
    )
    whole = Question.objects.filter(pk__in=[seen.question.pk for seen in questions])
    texts = {each.pk: full_description(each) for each in whole.prefetch_related("clarifications")}
    entrants = active_entrant_count(access.tournament)
    return {
        (pk := seen.question.pk): _post(
            access.tournament, seen, texts.get(pk, ""), own.get(pk), crowds.get(pk), entrants
        )
        for seen in questions
    }


def _post(
    tournament: Tournament,
    seen: SeenQuestion,
    text: str,
    own: Forecast | None,
    crowd: SeenCrowd | None,
    entrants: int,
) -> dict[str, Any]:
    question, ending = seen.question, seen.resolution
    project = {
        "id": public_id("tournament", tournament.pk),
        "slug": tournament.slug,
        "name": tournament.title,
    }
    shared = {
        "id": public_id("question", question.pk),
        "title": question.title,
        "status": status_of(seen),
        "open_time": opened_at(question),
        "scheduled_close_time": question.closes_at,
        "scheduled_resolve_time": question.closes_at,
    }
    latest = own and {
        "start_time": (own.made_at or opened_at(question)).timestamp(),
        "end_time": None,
        "forecast_values": forecast_values(question.shape, own.units),
    }
    centres = [row / SCALE for row in crowd.rows] if crowd and not question.shape.has_range else None
    details = {
        "key": question.key,
        "description": "",
        "resolution_criteria": text,
        "fine_print": "",
        "resolution": ending and (ending.outcome or "annulled"),
        "actual_resolve_time": ending and ending.known_at,
        "question_weight": 1,
        "include_bots_in_aggregates": True,
        "my_forecasts": {"latest": latest, "history": [latest] if latest else []},
        "aggregations": {"recency_weighted": {"latest": centres and {"centers": centres}, "history": []}},
    }
    return shared | {
        "published_at": shared["open_time"],
        "nr_forecasters": (crowd and crowd.owners) or entrants,  # who has answered is hidden with the crowd
        "projects": {"default_project": project, "tournament": [project]},
        "question": shared | shape_json(question.shape) | details,
    }


def status_of(seen: SeenQuestion) -> str:
    return Status.RESOLVED if seen.resolution else seen.status


def opened_at(question: Question) -> datetime:
    return question.opens_at or question.shown_at
