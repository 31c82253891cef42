"""Which posts a list holds, in what order, and where its next page starts."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from rest_framework import serializers

from ...core.errors import Invalid
from ...core.search import matches
from ...core.times import TICK
from ...formats.questions.status import UNOPENED, SeenQuestion, see, visible_questions
from ...models import Question, Tournament, User
from ...people.access import Access, access_to
from ...tournaments.listing import own_tournaments
from ..fields import Body
from .ids import pk_of, public_id, user_id
from .kinds import type_of
from .posts import opened_at, posts_json, status_of

MOST_POSTS = 100
MOST_TOURNAMENTS = 20
EPOCH, NEVER = datetime(1970, 1, 1, tzinfo=UTC), datetime.max.replace(tzinfo=UTC)

OPENINGS = ["open_time", "published_at", "published_time"]
CLOSES = ["scheduled_close_time", "scheduled_resolve_time"]
# What Metaculus' bots send unless told otherwise. They read one page, so the unanswered must come first.
USUAL_ORDERS = ["-published_time", "-hotness"]
ORDERS = [*(sign + name for name in OPENINGS + CLOSES for sign in ("", "-")), "-hotness"]
STATUSES = ["open", "closed", "resolved", "upcoming"]
TYPES = ["binary", "multiple_choice", "numeric", "date", "discrete", "conditional", "group_of_questions"]
ALWAYS_INCLUDED = ["with_cp", "include_conditional_cps", "include_description", "include_descriptions"]


class Values(serializers.ListField):
    """Repeated, or joined by commas."""

    def __init__(self, child: serializers.Field, **options: Any) -> None:
        super().__init__(child=child, default=[], **options)

    def to_internal_value(self, data: Any) -> list[Any]:
        return super().to_internal_value([part for value in data for part in value.split(",") if part])


class PostFilter(Body):
    tournaments = Values(serializers.CharField(), max_length=MOST_TOURNAMENTS)
    statuses = Values(serializers.ChoiceField(STATUSES))
    forecast_type = Values(serializers.ChoiceField(TYPES))
    ids = Values(serializers.IntegerField())
    search = serializers.CharField(default="", allow_blank=True, max_length=200)
    forecaster_id = serializers.IntegerField(default=None)
    not_forecaster_id = serializers.IntegerField(default=None)
    order_by = serializers.ChoiceField(
        ORDERS, default=USUAL_ORDERS[0], error_messages={"invalid_choice": f"Use {', '.join(ORDERS)}."}
    )
    limit = serializers.IntegerField(min_value=1, default=MOST_POSTS)
    offset = serializers.IntegerField(min_value=0, default=0)
    cursor = serializers.RegexField(r"^\d{1,17}_[01]_-?\d{1,18}_\d{1,19}\Z", default=None)

    def get_fields(self) -> dict[str, Any]:
        names = (f"{name}__{side}" for name in OPENINGS + CLOSES for side in ("gt", "lt"))
        bounds = {name: serializers.DateTimeField(default=None, default_timezone=UTC) for name in names}
        flags = {name: serializers.BooleanField(required=False) for name in ALWAYS_INCLUDED}
        return super().get_fields() | bounds | flags


class Found(NamedTuple):
    place: tuple[int, ...]
    access: Access
    seen: SeenQuestion


@dataclass(frozen=True)
class Page:
    count: int
    posts: list[dict[str, Any]]
    cursor: str | None  # for the next page


def list_posts(user: User, query: dict[str, Any]) -> Page:
    """One page of posts. Its cursor holds when the first page was read, and the last post's place.

    So the pages do not shift when the caller answers questions, or some close, between one and the next.
    """
    for name in "forecaster_id", "not_forecaster_id":
        if query[name] not in (None, user_id(user)):
            raise Invalid("not_your_id", f"{name} takes only your own id, from users/me/.", item=name)
    began, *last = map(int, query["cursor"].split("_")) if query["cursor"] else [_ticks(timezone.now())]
    found = sorted(_matching(user, query, EPOCH + timedelta(microseconds=began)), key=lambda each: each.place)
    rest = [each for each in found if each.place > tuple(last)][query["offset"] :]
    page = rest[: min(query["limit"], MOST_POSTS)]
    posts: dict[int, dict[str, Any]] = {}
    for access in dict.fromkeys(each.access for each in page):
        posts |= posts_json(access, [each.seen for each in page if each.access is access])
    cursor = "_".join(map(str, (began, *page[-1].place))) if len(rest) > len(page) else None
    return Page(len(found), [posts[each.seen.question.pk] for each in page], cursor)


def _matching(user: User, query: dict[str, Any], began: datetime) -> Iterator[Found]:
    order = query["order_by"]
    for slug in _slugs(user, query):
        access = access_to(slug, user)
        answered = _answered_by(access, began)
        for question in visible_questions(access).defer("description"):
            seen, is_answered = see(access, question), question.pk in answered
            if _matches(seen, query) and not query["not_forecaster_id" if is_answered else "forecaster_id"]:
                moment = _ticks(_moment(question, order.lstrip("-")))
                place = (
                    int(is_answered and order in USUAL_ORDERS),
                    -moment if order.startswith("-") else moment,
                    public_id("question", question.pk),
                )
                yield Found(place, access, seen)


def _slugs(user: User, query: dict[str, Any]) -> list[str]:
    """The slugs of the tournaments to list: those named, or else the named posts', or else the caller's."""
    if query["tournaments"]:
        return list(dict.fromkeys(map(_slug, query["tournaments"])))
    posts = Question.objects.filter(pk__in=[pk_of("question", each) or 0 for each in query["ids"]])
    named = Tournament.objects.filter(pk__in=posts.values("tournament"))
    tournaments = named if query["ids"] else own_tournaments(user)
    slugs = list(tournaments.values_list("slug", flat=True)[: MOST_TOURNAMENTS + 1])
    if len(slugs) > MOST_TOURNAMENTS:
        message = f"A list covers at most {MOST_TOURNAMENTS} tournaments. Name those that you want."
        raise Invalid("too_many", message, item="tournaments")
    return slugs


def _slug(name: str) -> str:
    """The slug of a tournament that a client names by its slug or by its id."""
    pk = pk_of("tournament", int(name)) if name.isascii() and name.isdigit() and len(name) < 30 else None
    return (pk and Tournament.objects.filter(pk=pk).values_list("slug", flat=True).first()) or name


def _answered_by(access: Access, moment: datetime) -> set[int]:
    if access.entrant is None:
        return set()
    own = access.entrant.forecasts.filter(Q(made_at__lte=moment) | Q(made_at=None), question=OuterRef("pk"))
    return set(access.tournament.questions.filter(Exists(own)).values_list("pk", flat=True))


def _matches(seen: SeenQuestion, query: dict[str, Any]) -> bool:
    question = seen.question
    for name in OPENINGS + CLOSES:
        after, before, moment = query[f"{name}__gt"], query[f"{name}__lt"], _moment(question, name)
        if (after and moment <= after) or (before and moment >= before):
            return False
    values = {
        "statuses": status_of(seen),
        "forecast_type": type_of(question.shape),
        "ids": public_id("question", question.pk),
    }
    return (
        seen.status not in UNOPENED
        and all(not query[name] or value in query[name] for name, value in values.items())
        and all(
            matches(word, question.title, question.key, question.topic) for word in query["search"].split()
        )
    )


def _moment(question: Question, name: str) -> datetime:
    return (question.closes_at or NEVER) if name in CLOSES else opened_at(question)


def _ticks(moment: datetime) -> int:
    return (moment - EPOCH) // TICK
