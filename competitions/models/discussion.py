import secrets

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Coalesce

from .people import Entrant
from .questions import Question
from .tournaments import Tournament

# Pinned comments first, then the oldest, and each followed by its replies.
THREAD_ORDER = (F("pinned").desc(), Coalesce("parent", "id", output_field=models.BigIntegerField()), F("id"))
# Filters for comments. The first matches those that count for anyone but their writers and the hosts.
IN_GOOD_STANDING = Q(entrant=None) | Q(entrant__status=Entrant.Status.ACTIVE)
UNREAD = Q(review="unread") & ~Q(text="") & IN_GOOD_STANDING
SHOWN_WITH_THE_CROWD = Q(for_hosts=False, entrant__isnull=False, question__isnull=False)


def new_key() -> str:
    return secrets.token_hex(8)


class Comment(models.Model):
    """A comment in a question's thread, or in the tournament's. `discussion/reading.py` says who reads it."""

    class Review(models.TextChoices):
        UNREAD = "unread"
        READ = "read"
        APPROVED = "approved"  # a host's own is approved from the start
        HIDDEN = "hidden"

    # Its id outside the database, where a serial one would count the comments that a reader may not see.
    key = models.CharField(max_length=16, unique=True, default=new_key)
    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="comments")
    question = models.ForeignKey(Question, models.CASCADE, null=True, related_name="comments", db_index=False)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="replies")  # never a reply
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    # Whose name it bears. A host's has none.
    entrant = models.ForeignKey(Entrant, models.CASCADE, null=True, related_name="comments", db_index=False)
    for_hosts = models.BooleanField(default=False)  # written while its question's crowd was hidden
    review = models.CharField(max_length=10, choices=Review, default=Review.UNREAD)
    pinned = models.BooleanField(default=False)  # a reply's follows its parent's
    clarified = models.BooleanField(default=False)  # a host answered it with a clarification
    version = models.PositiveIntegerField(default=1)  # so that a host approves the words that they read
    made_at = models.DateTimeField()
    edited_at = models.DateTimeField(null=True)
    text = models.TextField()  # empty once deleted: the row stays, for its replies

    class Meta:
        indexes = [
            models.Index(F("question"), F("tournament"), *THREAD_ORDER, name="thread_order"),
            models.Index(name="own_comments_by_time", fields=["entrant", "made_at"]),
        ]

    def __str__(self) -> str:
        return f"Comment {self.key}"


class ThreadLock(models.Model):
    """A thread in which only hosts can write."""

    ALL, TOURNAMENT = "all", "tournament"

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="thread_locks", db_index=False)
    thread = models.CharField(max_length=10)  # one of those two, or a question's number

    class Meta:
        constraints = [models.UniqueConstraint(name="lock_once", fields=["tournament", "thread"])]

    def __str__(self) -> str:
        return self.thread


class Mute(models.Model):
    """An account that cannot comment. It names no entry, so that a new bot or team does not end it."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="mutes", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(name="mute_once", fields=["tournament", "user"])]

    def __str__(self) -> str:
        return f"Mute {self.pk}"


class ReplyAlert(models.Model):
    """Someone who was answered, and is to be mailed once they can read the answer."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # The reply, or their own comment if a clarification answered it.
    comment = models.ForeignKey(Comment, models.CASCADE, related_name="alerts")
    due_at = models.DateTimeField(db_index=True)  # when to look at it next
    sent = models.BooleanField(default=False)  # it then stays a while, and holds back their next mail

    def __str__(self) -> str:
        return f"Reply alert {self.pk}"
