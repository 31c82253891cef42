"""Comments, and what hosts do about them."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from rest_framework import serializers
from rest_framework.request import Request

from ..core import limits
from ..core.errors import Forbidden
from ..discussion import moderation
from ..discussion.reading import Reader, find_comment, unread_comments, waiting_comments, with_names
from ..discussion.threads import posts_of, thread_comments
from ..discussion.writing import delete_comment, edit_comment, why_not_write, write_comment
from ..formats.questions.status import seen_question
from ..models import Comment
from ..people.access import Access
from .base import Endpoint, Who, operation
from .fields import Body, Choice, Flag, Moment, Text, Whole
from .paging import Paged, PageSerializer, page_of, paged

AUDIENCES = (
    "Who reads it now, besides its writer and the hosts: “everyone”; “answered”, those who have answered its "
    "question; “approval”, everyone once a host approves it; “hosts”, nobody until its question has closed "
    "and shows its crowd; or “hidden”."
)
THREADS = "“all”, “tournament”, or a question's number as a string."


class CommentSerializer(serializers.Serializer):
    id = serializers.CharField(source="comment.key")
    question = serializers.CharField(source="comment.question.key", allow_null=True)
    reply_to = serializers.CharField(source="comment.parent.key", allow_null=True, help_text="Never a reply.")
    name = serializers.CharField(help_text="Its entry's, or its host's.")
    number = serializers.IntegerField(source="comment.entrant.number", allow_null=True)
    is_host = serializers.SerializerMethodField()
    is_own = serializers.BooleanField(help_text="Whether you wrote it.")
    text = serializers.CharField(source="comment.text", help_text="Markdown.")
    made_at = Moment(source="comment.made_at")
    edited_at = Moment(source="comment.edited_at", allow_null=True)
    version = serializers.IntegerField(source="comment.version", help_text="It rises with each edit.")
    pinned = serializers.BooleanField(source="comment.pinned", help_text="A reply's follows its parent's.")
    clarified = serializers.BooleanField(source="comment.clarified", help_text="Answered by a clarification.")
    audience = serializers.CharField(help_text=AUDIENCES)

    def get_is_host(self, post: Any) -> bool:
        return post.comment.entrant_id is None


class ThreadSerializer(PageSerializer):
    results = CommentSerializer(many=True)
    audience = serializers.CharField(
        allow_null=True,
        help_text="The audience that a new comment of yours would have. Null if you cannot write.",
    )


class NewCommentSerializer(Body):
    text = Text(limits.COMMENT_LENGTH, help_text="Markdown.")
    reply_to = Text(limits.KEY_LENGTH, required=False, allow_null=True, help_text="A comment's `id`.")


class CommentChangeSerializer(Body):
    text = Text(limits.COMMENT_LENGTH, required=False, help_text="For its writer. The rest are for hosts.")
    review = Choice([str(each) for each in moderation.REVIEWS], required=False)
    pinned = Flag(required=False, help_text="Pinning approves it too.")
    version = Whole(
        required=False, help_text="The one that you read. Needed to approve, pin or mark as read."
    )
    clarification = Text(
        limits.TEXT_LENGTH, required=False, help_text="Answers it, on its question, for all."
    )


class WaitingQuery(Paged):
    unread = serializers.BooleanField(
        default=False, help_text="Include those that everyone can read already."
    )


class ModerationSerializer(serializers.Serializer):
    locked = serializers.ListField(child=serializers.CharField(), help_text=f"Each is {THREADS}")
    muted = serializers.ListField(child=serializers.IntegerField(), help_text="Entrants' numbers.")


class ModerationChangeSerializer(Body):
    lock = Text(limits.KEY_LENGTH, required=False, help_text=THREADS)
    unlock = Text(limits.KEY_LENGTH, required=False, help_text=THREADS)
    mute = Whole(required=False, min_value=1, max_value=limits.ENTRANTS, help_text="An entrant's number.")
    unmute = Whole(required=False, min_value=1, max_value=limits.ENTRANTS, help_text="An entrant's number.")


class TournamentComments(Endpoint):
    @operation("list_comments", Who.ANYONE, query=Paged(), returns=ThreadSerializer)
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """What you may read of the tournament's thread: pinned, then oldest first, each with its replies."""
        return _thread(request, access, None)

    @operation("add_comment", Who.MEMBER, body=NewCommentSerializer(), returns=CommentSerializer, status=201)
    def post(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """While an open question hides its crowd, an entrant's comment waits for a host's approval."""
        return _add(access, None, body)


class QuestionComments(Endpoint):
    @operation("list_question_comments", Who.ANYONE, query=Paged(), returns=ThreadSerializer)
    def get(self, request: Request, access: Access, number: int, query: dict[str, Any]) -> Any:
        """What you may read of a question's thread. Where its crowd is hidden from you, that is your own."""
        return _thread(request, access, number)

    @operation(
        "add_question_comment",
        Who.MEMBER,
        body=NewCommentSerializer(),
        returns=CommentSerializer,
        status=201,
    )
    def post(self, request: Request, access: Access, number: int, body: dict[str, Any]) -> Any:
        """Where its crowd is hidden from you, only hosts read this until the question closes and shows it."""
        return _add(access, number, body)


class OneComment(Endpoint):
    @operation("change_comment", Who.MEMBER, body=CommentChangeSerializer(), returns=CommentSerializer)
    def patch(self, request: Request, access: Access, comment_id: str, body: dict[str, Any]) -> Any:
        """Edit your own, which undoes any approval. A host can review, pin or answer any."""
        comment, host, version = find_comment(access, comment_id)[1], request.user, body.get("version")
        if body.keys() & {"review", "pinned", "clarification"} and not access.is_host:
            raise Forbidden("hosts_only", "Only a host of this tournament can do that.")
        with transaction.atomic():
            if "review" in body:
                moderation.review_comment(comment, body["review"], version=version, host=host)
            if "pinned" in body:
                moderation.pin_comment(comment, body["pinned"], version=version, host=host)
            if "clarification" in body:
                moderation.answer_with_clarification(comment, body["clarification"], host=host)
            if "text" in body:
                edit_comment(access, comment_id, body["text"])
        return _one(access, comment_id)

    @operation("delete_comment", Who.MEMBER, status=204)
    def delete(self, request: Request, access: Access, comment_id: str) -> None:
        """Delete your own. Its replies stay."""
        delete_comment(access, comment_id)


class WaitingComments(Endpoint):
    @operation("list_waiting_comments", Who.HOST, query=WaitingQuery(), returns=page_of(CommentSerializer))
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """The unread comments that are for the hosts alone or await approval, oldest first."""
        comments = (unread_comments if query["unread"] else waiting_comments)(access.tournament)
        reader = Reader.of(access, unread_comments(access.tournament))
        return paged(
            request, with_names(comments).select_related("parent"), lambda page: _shown(reader, page)
        )


class Moderation(Endpoint):
    @operation("read_moderation", Who.HOST, returns=ModerationSerializer)
    def get(self, request: Request, access: Access) -> Any:
        """Which threads are locked, and who is muted."""
        return _moderation(access)

    @operation("moderate", Who.HOST, body=ModerationChangeSerializer(), returns=ModerationSerializer)
    def patch(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """Only hosts write in a locked thread. Muting an entry mutes its members, and their bots."""
        with transaction.atomic():
            for act, value in body.items():
                if act in ("lock", "unlock"):
                    moderation.lock_thread(access.tournament, value, act == "lock", host=request.user)
                else:
                    moderation.mute_entrant(access.tournament, value, act == "mute", host=request.user)
        return _moderation(access)


def _thread(request: Request, access: Access, number: int | None) -> dict[str, Any]:
    question = None if number is None else seen_question(access, number=number).question
    reader, audience = Reader(access, [question]), None
    if not why_not_write(access, question):
        audience = reader.audience(reader.blank_comment(question))
    comments = with_names(thread_comments(reader, question)).select_related("parent")
    return paged(request, comments, lambda page: _shown(reader, page)) | {"audience": audience}


def _add(access: Access, number: int | None, body: dict[str, Any]) -> Any:
    comment = write_comment(access, body["text"], number=number, reply_to=body.get("reply_to") or "")
    return _one(access, comment.key)


def _one(access: Access, key: str) -> Any:
    reader, comment = find_comment(access, key)
    return _shown(reader, [comment])[0]


def _shown(reader: Reader, comments: Iterable[Comment]) -> Any:
    return CommentSerializer(posts_of(reader, comments), many=True).data


def _moderation(access: Access) -> dict[str, Any]:
    muted = moderation.muted_entrants(access.tournament).values_list("number", flat=True)
    return {"locked": moderation.locked_threads(access.tournament), "muted": list(muted)}
