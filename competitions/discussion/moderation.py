"""What hosts do to comments, threads and writers."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from ..core import limits
from ..core.errors import Conflict, Invalid
from ..formats.questions.clarifications import clarify_question
from ..models import Comment, Entrant, Teammate, ThreadLock, Tournament, User
from ..people.access import NOT_A_HOST
from ..people.entrants import entrant_numbered
from ..people.host_actions import ANY_STAGE, host_action
from ..people.teams import members_of
from .mail import alert_writer
from .writing import set_pinned

Review = Comment.Review
REVIEWS = {Review.READ: "read comment", Review.APPROVED: "approve comment", Review.HIDDEN: "hide comment"}


def review_comment(comment: Comment, review: str, *, version: int | None, host: User) -> None:
    """Mark a comment as read, approve it or hide it. The first two need the `version` that was read."""
    with _deciding(comment, REVIEWS[Review(review)], host):
        if review == Review.HIDDEN:
            set_pinned(comment, False)
        else:
            _require_version(comment, version)
        # A page that is out of date must not undo a co-host's decision by marking it as read.
        if review != Review.READ or comment.review == Review.UNREAD:
            _set_review(comment, review)


def pin_comment(comment: Comment, pinned: bool, *, version: int | None, host: User) -> None:
    """Pinning approves it too."""
    with _deciding(comment, "pin comment" if pinned else "unpin comment", host):
        if comment.parent_id:
            raise Conflict("is_reply", "A reply cannot be pinned. Pin the comment that it answers.")
        if pinned:
            _require_version(comment, version)
            pins = comment.tournament.comments.filter(question=comment.question_id, parent=None, pinned=True)
            if pins.exclude(pk=comment.pk).count() >= limits.PINS:
                raise Conflict("too_many_pins", f"A thread can have {limits.PINS} pinned comments.")
            _set_review(comment, Review.APPROVED)
        set_pinned(comment, pinned)


@transaction.atomic
def answer_with_clarification(comment: Comment, text: str, *, host: User) -> None:
    """Pin a clarification to the comment's question, for everyone. The comment itself is not shown by it."""
    if comment.question is None:
        raise Conflict("no_question", "This comment is on no question, so reply to it instead.")
    clarify_question(comment.question, text, host=host)
    with _deciding(comment, "answer comment", host):
        comment.clarified = True
        comment.review = Review.READ if comment.review == Review.UNREAD else comment.review
        comment.save(update_fields=["clarified", "review"])
        # Those who have answered the question get the clarification's own mail.
        if not comment.question.forecasts.filter(entrant=comment.entrant_id).exists():
            alert_writer(comment, about=comment)


def lock_thread(tournament: Tournament, thread: str, locked: bool, *, host: User) -> None:
    """`thread` is as in `ThreadLock`."""
    action = "lock thread" if locked else "unlock thread"
    with host_action(tournament, by=host, action=action, stages=ANY_STAGE) as entry:
        keys = {str(number): key for number, key in tournament.questions.values_list("number", "key")}
        subjects = {ThreadLock.ALL: "Every thread", ThreadLock.TOURNAMENT: "The tournament's", **keys}
        if thread not in subjects:
            raise Invalid("unknown_thread", "Give “all”, “tournament” or a question's number.")
        entry.subject = subjects[thread]
        if locked:
            tournament.thread_locks.get_or_create(thread=thread)
        else:
            tournament.thread_locks.filter(thread=thread).delete()


def locked_threads(tournament: Tournament) -> list[str]:
    return list(tournament.thread_locks.order_by("id").values_list("thread", flat=True))


def mute_entrant(tournament: Tournament, number: int, muted: bool, *, host: User) -> Entrant:
    """Stop an entry's members from commenting, and so their bots too, or let them again."""
    action = "mute entrant" if muted else "unmute entrant"
    with host_action(tournament, by=host, action=action, subject=f"entrant {number}", stages=ANY_STAGE):
        entrant = entrant_numbered(tournament, number)
        if not (members := members_of(entrant)):
            raise Conflict("no_account", "This entry has no account, so it cannot comment.")
        tournament.mutes.filter(user__in=members).delete()
        for member in members if muted else ():
            tournament.mutes.create(user=member)
    return entrant


def muted_entrants(tournament: Tournament) -> QuerySet[Entrant]:
    users = tournament.mutes.values("user")
    teams = Teammate.objects.filter(user__in=users).values("entrant")
    return tournament.entrants.filter(Q(user__in=users) | Q(pk__in=teams), NOT_A_HOST).order_by("number")


@contextmanager
def _deciding(comment: Comment, action: str, host: User) -> Iterator[None]:
    """The log names the entry and the question, and keeps no words, so that erasure need not look there."""
    with host_action(comment.tournament, by=host, action=action, stages=ANY_STAGE) as entry:
        if not Comment.objects.filter(pk=comment.pk).exclude(text="").exists():
            raise Conflict("deleted", "That comment has been deleted.")
        comment.refresh_from_db(fields=["review", "version", "pinned", "entrant"])
        entry.subject = f"entrant {comment.entrant.number}" if comment.entrant else "a host's comment"
        entry.details = {"key": comment.question.key} if comment.question else {}
        yield


def _require_version(comment: Comment, version: int | None) -> None:
    if version is None:
        raise Invalid("required", "Give the version of the comment that you read.", item="version")
    if version != comment.version:
        raise Conflict("edited", "This comment was edited after you read it. Read it again first.")


def _set_review(comment: Comment, review: str) -> None:
    comment.review = review
    comment.save(update_fields=["review"])
    comment.alerts.filter(sent=False).update(due_at=timezone.now())
