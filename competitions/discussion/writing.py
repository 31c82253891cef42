"""Writing, editing and deleting one's own comments."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from ..core import limits
from ..core.errors import Busy, Conflict, Forbidden, Invalid, Refusal
from ..core.locks import share_lock
from ..formats.questions.status import UNOPENED, see, seen_question
from ..models import Comment, Entrant, Question, ThreadLock
from ..people.access import Access
from ..people.host_actions import ANY_STAGE, host_action
from .mail import alert_hosts, alert_writer
from .reading import Audience, Reader, find_comment


class TooFast(Busy):
    def __init__(self, message: str, wait: timedelta) -> None:
        Refusal.__init__(self, "too_many_comments", message)
        self.seconds = math.ceil(wait.total_seconds())


def write_comment(access: Access, text: str, *, number: int | None = None, reply_to: str = "") -> Comment:
    """Add a comment to the thread of the question with this number, or else to the tournament's.

    A reply to a reply goes under the same comment, and its mail goes to whoever it answers.
    """
    text = _clean(text)
    with _writing(access, "write comment") as access:
        question = None if number is None else seen_question(access, number=number).question
        _require_may_write(access, question)
        _require_pause(access)
        reader, answered, parent = Reader(access, [question]), None, None
        if reply_to:
            answered = reader.readable().filter(question=question, key=reply_to).first()
            if answered is None:
                raise Invalid("unknown_comment", "This thread has no such comment.", item="reply_to")
            parent = _locked(answered.parent_id or answered.pk)
        comment = reader.blank_comment(question, parent)
        comment.author_id, comment.text, comment.made_at = access.user.pk, text, timezone.now()
        comment.save()
        if answered and answered.author_id != comment.author_id:
            alert_writer(answered, about=comment)
        _alert_hosts_if_waiting(reader, comment)
    return comment


def edit_comment(access: Access, key: str, text: str) -> None:
    """An entrant's edit undoes a host's approval and pin, which were for the old words."""
    text = _clean(text)
    with _writing(access, "edit comment") as access:
        reader, comment, question = _own_comment(access, key)
        _require_may_write(access, question)
        if comment.review == Comment.Review.HIDDEN:
            raise Conflict("hidden", "A host has hidden this comment, so it cannot be edited.")
        if text == comment.text:
            return
        if comment.version > limits.COMMENT_EDITS:
            raise Conflict("too_many_edits", f"A comment can be edited {limits.COMMENT_EDITS} times.")
        comment.text, comment.edited_at, comment.version = text, timezone.now(), comment.version + 1
        comment.for_hosts |= reader.writes_to_hosts(question)
        if comment.entrant_id:
            comment.review = Comment.Review.UNREAD
            set_pinned(comment, False)
        comment.save()
        _alert_hosts_if_waiting(reader, comment)


def delete_comment(access: Access, key: str) -> None:
    """Take one's own words back, even when muted or in a locked thread. Replies to them stay."""
    with _writing(access, "delete comment") as access:
        _, comment, _ = _own_comment(access, key)
        set_pinned(comment, False)
        comment.text = ""
        comment.save()
        comment.alerts.filter(sent=False).delete()


def set_pinned(comment: Comment, pinned: bool) -> None:
    """Its replies move with it. A reply has no pin of its own."""
    if comment.parent_id is None and comment.pinned != pinned:
        comment.pinned = pinned
        Comment.objects.filter(Q(pk=comment.pk) | Q(parent=comment)).update(pinned=pinned)


def is_writer_of(access: Access, comment: Comment) -> bool:
    """The account and the entry must both match, so a bot cannot edit its owner's words, nor a teammate."""
    if not comment.author_id or comment.author_id != access.user.pk:
        return False
    return comment.entrant == access.entrant if comment.entrant_id else access.is_host


def why_not_write(access: Access, question: Question | None) -> Refusal | None:
    tournament = access.tournament
    if question and see(access, question).status in UNOPENED:
        return Conflict("not_opened", "This question takes comments once it has opened.")
    if access.is_host:
        return None
    if access.is_observer:
        return Forbidden("is_observer", "Observers see more than entrants do, so they cannot comment.")
    if not access.can_forecast:
        return Forbidden("not_an_entrant", "Only this tournament's active entrants and hosts can comment.")
    if access.is_walk_in:  # muting one would not stop the next
        return Forbidden("needs_account", "To comment, keep your entry in an account. See My record.")
    if tournament.mutes.filter(user=access.user.pk).exists():
        return Forbidden("muted", "A host has muted you, so you cannot comment in this tournament.")
    if tournament.thread_locks.filter(thread__in=[ThreadLock.ALL, thread_name(question)]).exists():
        return Conflict("locked", "The hosts have locked this thread.")
    return None


def thread_name(question: Question | None) -> str:
    return str(question.number) if question else ThreadLock.TOURNAMENT


@contextmanager
def _writing(access: Access, action: str) -> Iterator[Access]:
    """A transaction that no host action overtakes. It yields the writer's access as it is inside."""
    tournament, user = access.tournament, access.user
    if access.is_host:
        with host_action(tournament, by=user, action=action, stages=ANY_STAGE):
            yield Access(tournament, user)
        return
    with transaction.atomic():
        share_lock(tournament)
        tournament.refresh_from_db()
        if access.entrant:  # one at a time, so that the rate holds
            list(Entrant.objects.select_for_update(no_key=True).filter(pk=access.entrant.pk))
        yield Access(tournament, user)


def _own_comment(access: Access, key: str) -> tuple[Reader, Comment, Question | None]:
    reader, comment = find_comment(access, key)
    if not is_writer_of(access, comment):
        if access.is_host:
            raise Conflict("not_yours", "Only its writer can change a comment. Hide it instead.")
        raise Forbidden("not_yours", "Only its writer can change a comment.")
    return reader, _locked(comment.pk), comment.question


def _locked(pk: int) -> Comment:
    return Comment.objects.select_for_update(no_key=True).get(pk=pk)


def _clean(text: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    if not text:
        raise Invalid("required", "Write the comment.", item="text")
    if len(text) > limits.COMMENT_LENGTH:
        message = f"A comment takes at most {limits.COMMENT_LENGTH:,} characters, and this has {len(text):,}."
        raise Invalid("too_long", message, item="text")
    return text


def _require_may_write(access: Access, question: Question | None) -> None:
    if refusal := why_not_write(access, question):
        raise refusal


def _require_pause(access: Access) -> None:
    now, rates = timezone.now(), [(limits.COMMENTS_A_MINUTE, "minute", timedelta(minutes=1))]
    if access.is_host:
        own = access.tournament.comments.filter(entrant=None, author=access.user.pk)
    else:
        own = Comment.objects.filter(entrant=access.entrant)
        rates.insert(0, (limits.COMMENTS_A_DAY, "day", timedelta(days=1)))
    for most, unit, period in rates:
        times = own.filter(made_at__gt=now - period).order_by("-made_at").values_list("made_at", flat=True)
        for made_at in times[most - 1 : most]:
            raise TooFast(f"You can write {most} comments a {unit}. Try again later.", made_at + period - now)


def _alert_hosts_if_waiting(reader: Reader, comment: Comment) -> None:
    if comment.entrant_id and reader.audience(comment) != Audience.EVERYONE:
        alert_hosts(reader.tournament)
