"""Questions as posts. A post and its question have one id."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from django.http import Http404
from rest_framework import serializers

from scoring.grid import SCALE

from ...boards.live_crowd import latest_crowds
from ...forecasts.standing import answered_questions, latest_forecasts
from ...models import CrowdPoint, Forecast, Question, Tournament, User
from ...people.access import Access, access_to
from ...questions.status import UNOPENED, SeenQuestion, Status, see, seen_question, visible_questions
from ...tournaments.clarifications import full_description
from ...tournaments.listing import own_tournaments
from .ids import pk_of, public_id
from .kinds import forecast_values, shape_json, type_of

MOST_POSTS = 100
MOST_TOURNAMENTS = 20
TIMES = {"open_time": "opened", "published_at": "opened", "scheduled_resolve_time": "closes"}


class PostFilter(serializers.Serializer):
    """Whatever else a client sends is ignored."""

    tournaments = serializers.ListField(
        child=serializers.CharField(allow_blank=True), default=[], max_length=MOST_TOURNAMENTS
    )
    statuses = serializers.ListField(child=serializers.CharField(allow_blank=True), default=[])
    forecast_type = serializers.ListField(child=serializers.CharField(allow_blank=True), default=[])
    forecaster_id = serializers.IntegerField(default=None)
    limit = serializers.IntegerField(min_value=1, default=MOST_POSTS)
    offset = serializers.IntegerField(min_value=0, default=0)

    def get_fields(self) -> dict[str, Any]:
        names = (f"{name}__{side}" for name in TIMES for side in ("gt", "lt"))
        bounds = {name: serializers.DateTimeField(default=None, default_timezone=UTC) for name in names}
        return super().get_fields() | bounds


def find_post(user: User, given: int) -> tuple[Access, SeenQuestion]:
    found = Question.objects.filter(pk=pk_of("question", given) or 0).values_list("pk", "tournament__slug")
    for pk, slug in found:
        access = access_to(slug, user)
        if (seen := seen_question(access, pk=pk)).status not in UNOPENED:
            return access, seen
    raise Http404("No such question.")


def list_posts(user: User, query: dict[str, Any]) -> tuple[int, list[dict[str, Any]]]:
    """How many match, and a page of them. With no tournament named, those that the caller has entered."""
    slugs = [_slug(name) for name in _split(query["tournaments"])[:MOST_TOURNAMENTS]]
    found: list[tuple[Access, SeenQuestion, bool]] = []
    for slug in dict.fromkeys(
        slugs or own_tournaments(user).values_list("slug", flat=True)[:MOST_TOURNAMENTS]
    ):
        access = access_to(slug, user)
        answered = answered_questions(access.entrant) if access.entrant else ()
        for question in visible_questions(access).defer("description"):
            if _matches(seen := see(access, question), query):
                found.append((access, seen, question.pk in answered))
    if query["forecaster_id"] is not None:
        found = [each for each in found if each[2]]
    # The template bot reads one page and skips what it has answered, so the rest must come first.
    found.sort(key=lambda each: (each[2], -_opened(each[1].question).timestamp(), each[1].question.pk))
    page = found[query["offset"] :][: min(query["limit"], MOST_POSTS)]
    posts: dict[int, dict[str, Any]] = {}
    for access in dict.fromkeys(access for access, _, _ in page):
        posts |= posts_json(access, [seen for each, seen, _ in page if each is access])
    return len(found), [posts[seen.question.pk] for _, seen, _ in page]


def posts_json(access: Access, questions: Sequence[SeenQuestion]) -> dict[int, dict[str, Any]]:
    """By the question's primary key."""
    own, crowds = (
        latest_forecasts(access.entrant, (seen.question for seen in questions)) if access.entrant else {},
        latest_crowds(access, questions),
    )
    whole = Question.objects.filter(pk__in=[seen.question.pk for seen in questions])
    texts = {each.pk: full_description(each) for each in whole.prefetch_related("clarifications")}
    return {
        (pk := seen.question.pk): _post(
            access.tournament, seen, texts.get(pk, ""), own.get(pk), crowds.get(pk)
        )
        for seen in questions
    }


def _post(
    tournament: Tournament, seen: SeenQuestion, text: str, own: Forecast | None, crowd: CrowdPoint | None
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
        "status": _status(seen),
        "open_time": _opened(question),
        "scheduled_close_time": question.closes_at,
        "scheduled_resolve_time": question.closes_at,
    }
    latest = own and {
        "start_time": (own.made_at or _opened(question)).timestamp(),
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
        "my_forecasts": {"latest": latest, "history": [latest] if latest else []},
        "aggregations": {"recency_weighted": {"latest": centres and {"centers": centres}, "history": []}},
    }
    return shared | {
        "published_at": shared["open_time"],
        "projects": {"default_project": project, "tournament": [project]},
        "question": shared | shape_json(question.shape) | details,
    }


def _matches(seen: SeenQuestion, query: dict[str, Any]) -> bool:
    question = seen.question
    moments = {"opened": _opened(question), "closes": question.closes_at}
    for name, which in TIMES.items():
        after, before, moment = query[f"{name}__gt"], query[f"{name}__lt"], moments[which]
        if (after and moment and moment <= after) or (before and (not moment or moment >= before)):
            return False
    statuses, types = _split(query["statuses"]), _split(query["forecast_type"])
    wanted = (not statuses or _status(seen) in statuses) and (not types or type_of(question.shape) in types)
    return wanted and seen.status not in UNOPENED


def _slug(name: str) -> str:
    """A tournament is named by its slug or its id."""
    pk = pk_of("tournament", int(name)) if name.isascii() and name.isdigit() and len(name) < 30 else None
    return (pk and Tournament.objects.filter(pk=pk).values_list("slug", flat=True).first()) or name


def _split(values: list[str]) -> list[str]:
    return [part for value in values for part in value.split(",") if part]


def _status(seen: SeenQuestion) -> str:
    return Status.RESOLVED if seen.resolution else seen.status


def _opened(question: Question) -> datetime:
    return question.opens_at or question.shown_at
