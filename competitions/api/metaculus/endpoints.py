from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from django.http import Http404
from rest_framework import serializers
from rest_framework.exceptions import NotAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import remove_query_param, replace_query_param

from scoring.kinds.text import BadValue

from ...core import limits
from ...core.arrival import arrival_of
from ...core.errors import Conflict, Forbidden, Invalid
from ...core.http import full_url
from ...formats.questions.forecasts.comments import add_comment
from ...formats.questions.forecasts.taking import Answer, submit_forecasts
from ...formats.questions.status import in_time, seen_question, visible_questions
from ...formats.routes import require_format
from ...models import Entrant, Question
from ...people.access import Access, access_to, bot_of, profile_of
from ...people.entry import join_tournament
from ..authentication import BearerToken
from ..base import Endpoint
from ..fields import Body, Flag, Several, Text, Whole
from ..paging import Paged, paged
from .ids import TAG_BITS, pk_of, public_id, user_id
from .kinds import read_forecast
from .listing import PostFilter, list_posts
from .posts import find_post, posts_json


class Token(BearerToken):
    def authenticate_header(self, request: Request) -> str:
        return "Token"


class BotEndpoint(Endpoint):
    authentication_classes = (Token,)  # type: ignore[assignment]
    schema = None  # type: ignore[assignment]
    slug: str | None  # of the tournament in the base address, if it names one

    def dispatch(
        self, request: Any, *args: Any, slug: str | None = None, route_format: str, **kwargs: Any
    ) -> Any:
        self.slug, self.route_format = slug, route_format
        return super().dispatch(request, *args, **kwargs)

    def check_permissions(self, request: Request) -> None:
        if self.slug:
            require_format(access_to(self.slug, request.user).tournament, self.route_format)
        if not request.user.is_authenticated:
            raise NotAuthenticated("Send a token, as “Authorization: Token TOKEN”.")


class CommentSerializer(serializers.Serializer):
    on_post = Whole()
    text = Text(limits.PRIVATE_COMMENT_LENGTH)
    is_private = Flag(default=True)


class CommentFilter(Paged, Body):
    post = serializers.IntegerField()
    is_private = serializers.ChoiceField(["true", "True"], required=False)


class Me(BotEndpoint):
    def get(self, request: Request) -> Response:
        bot = bot_of(request.user)
        name = str(bot or profile_of(request.user))
        return Response({"id": user_id(request.user), "username": name, "is_bot": bool(bot)})


class Posts(BotEndpoint):
    def get(self, request: Request) -> Response:
        query = PostFilter().run_validation(request.query_params)
        if self.slug and not query["tournaments"]:
            query["tournaments"] = [self.slug]
        page = list_posts(request.user, query)
        here = remove_query_param(full_url(request, request.get_full_path()), "offset")
        onward = page.cursor and replace_query_param(here, "cursor", page.cursor)
        return Response({"count": page.count, "next": onward, "results": page.posts})


class Post(BotEndpoint):
    def get(self, request: Request, post: int) -> Response:
        if post >> TAG_BITS == 0:
            # From the address of a question's page, the client keeps only the number.
            if not self.slug:
                raise Http404(
                    "No post has this id. To find a question by its number or its page's address, "
                    "end the base address with its tournament: /api/metaculus/t/SLUG."
                )
            numbered = seen_question(access_to(self.slug, request.user), number=post)
            post = public_id("question", numbered.question.pk)
        access, seen = find_post(request.user, post)
        return Response(posts_json(access, [seen])[seen.question.pk])


class Forecasts(BotEndpoint):
    def post(self, request: Request) -> Response:
        """All or nothing, so all must be in one tournament."""
        given = Several(serializers.DictField(), limits.BATCH, allow_empty=False).run_validation(request.data)
        ids = [Whole().run_validation(each.get("question")) for each in given]
        access, _ = find_post(request.user, ids[0])
        pks = [pk_of("question", each) or 0 for each in ids]
        questions = visible_questions(access).defer("description").in_bulk(pks)
        answers = [_answer(questions.get(pk), each) for pk, each in zip(pks, given, strict=True)]
        entrant = access.entrant or _joined(access, questions.values(), arrival_of(request))
        submit_forecasts(
            access.tournament, _active(entrant), answers, arrived_at=arrival_of(request), author=request.user
        )
        return Response({}, 201)


class NewComment(BotEndpoint):
    def post(self, request: Request) -> Response:
        body = CommentSerializer().run_validation(request.data)
        access, seen = find_post(request.user, body["on_post"])
        add_comment(
            _active(access.entrant),
            seen.question,
            body["text"],
            private=body["is_private"],
            author=request.user,
            arrived_at=arrival_of(request),
        )
        return Response(body, 201)


class Comments(BotEndpoint):
    def get(self, request: Request) -> Response:
        """The caller's own private ones."""
        post = CommentFilter().run_validation(request.query_params)["post"]
        access, seen = find_post(request.user, post)
        own = access.entrant.private_comments.filter(question=seen.question) if access.entrant else []
        about = {"on_post": post, "is_private": True}
        return Response(
            paged(
                request, own, lambda page: [about | {"text": c.text, "created_at": c.made_at} for c in page]
            )
        )


def _answer(question: Question | None, given: Mapping[str, Any]) -> Answer:
    if question is None:
        message = f"Question {given['question']} is not in the same tournament as the first."
        raise Invalid("unknown_question", message, item="question")
    try:
        return Answer.to(question, read_forecast(question.shape, given))
    except BadValue as error:
        raise Invalid("bad_value", str(error), item=question.key) from None


def _joined(access: Access, questions: Iterable[Question], arrived_at: datetime) -> Entrant | None:
    """Join the tournament at a bot's first forecast, unless that is late.

    Another of its requests may have joined first, and that entry is then used.
    """
    if late := [each for each in questions if not in_time(each, access.tournament, arrived_at)]:
        raise Conflict("closed", f"“{late[0].title}” has closed. Nothing was saved.", item=late[0].key)
    try:
        return join_tournament(access.tournament, access.user, is_bot=True)
    except Conflict:
        if entrant := Access(access.tournament, access.user).entrant:
            return entrant
        raise


def _active(entrant: Entrant | None) -> Entrant:
    if entrant is None:
        raise Forbidden("not_an_entrant", "Forecast in this tournament first.")
    if entrant.status == Entrant.Status.PENDING:
        raise Forbidden("pending", "You have asked to join. Send this again once a host has let you in.")
    return entrant
