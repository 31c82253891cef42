"""The outbox. A request only stores a message, and a worker sends it, tries it again or gives it up."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Generic, TypeVar

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from ..models import Run
from ..models.outbox import Outgoing
from .retries import retry_wait
from .runs import keep_lease

Message = TypeVar("Message", bound=Outgoing)
State = Outgoing.State


class Undelivered(Exception):
    """Why a message did not go, in words that a host may read."""

    def __init__(
        self, reason: str, *, wait: timedelta = timedelta(), final: bool = False, whole_queue: bool = False
    ) -> None:
        super().__init__(reason)
        self.wait = wait  # the least that the other end asks for
        self.final = final  # another try would not help
        self.whole_queue = whole_queue  # the rest of its queue would fare the same


class Outbox(ABC, Generic[Message]):
    """Subclass it for a way to send: give it `send`, and the limits that suit its receivers."""

    model: type[Message]
    queue: str  # messages that share this field are sent by one run, which has an argument of that name
    in_order = False  # if so, a message that waits holds back the rest of its queue
    longest_wait: timedelta | None = None  # between tries
    most_tries: int | None = None
    retried_for: timedelta | None = None  # a message that is older gets a single try
    expires_after: timedelta | None = None  # a message that is older is dropped, even untried
    kept_for: timedelta | None = None  # once it has gone or failed. With None, it is deleted at once

    @abstractmethod
    def send(self, messages: Sequence[Message]) -> None:
        """Send what `take` chose, as one, or raise `Undelivered`."""

    def take(self, due: QuerySet[Message]) -> list[Message]:
        """What to send next."""
        return list(due[:1])

    def report_dropped(self, messages: QuerySet[Message]) -> None:
        """Called just before messages that never went are deleted."""

    def put(self, messages: Sequence[Message], *, not_before: datetime | None = None) -> None:
        now = timezone.now()
        for message in messages:
            message.created_at, message.due_at = now, not_before or now
            if self.expires_after:
                latest = now + self.expires_after
                message.expires_at = min(message.expires_at or latest, latest)
        self.model._default_manager.bulk_create(messages)

    def put_back(self, messages: QuerySet[Message]) -> None:
        """Start their tries afresh, even if they were given up."""
        now = timezone.now()
        expires_at = now + self.expires_after if self.expires_after else None
        messages.update(state=State.PENDING, attempts=0, due_at=now, expires_at=expires_at)

    def waiting(self) -> QuerySet[Message]:
        return self._stored().filter(state=State.PENDING).exclude(expires_at__lte=timezone.now())

    def waiting_for(self, run: Run) -> QuerySet[Message]:
        return self.waiting().filter(**{self.queue: run.arguments[self.queue]})

    def due(self, now: datetime) -> QuerySet[Message]:
        due = self.waiting().filter(due_at__lte=now)
        if not self.in_order:
            return due
        # One that was given up counts too, because its receiver may have asked for a pause.
        paused = Q(state__in=[State.PENDING, State.FAILED], due_at__gt=timezone.now())
        # Its wait may have ended since `now`, and it must still not be overtaken.
        ahead = Q(state=State.PENDING, due_at__gt=now, pk__lt=OuterRef("pk"))
        put_off = self._stored().filter(paused | ahead, **{self.queue: OuterRef(self.queue)})
        return due.exclude(Exists(put_off))

    def send_due(self, run: Run) -> int:
        """Give one try to each message of the run's queue that is due. Returns how many went."""
        started, sent = timezone.now(), 0
        while True:
            keep_lease(run)
            # Read only now, because its reader may have opted out or deleted their data since the run began.
            messages = self.take(self.due(started).filter(**{self.queue: run.arguments[self.queue]}))
            if not messages:
                return sent
            tried, tries = self._stored().filter(pk__in=[m.pk for m in messages]), messages[0].attempts + 1
            try:
                self.send(messages)
            except Undelivered as failure:
                with transaction.atomic():
                    tried.update(attempts=tries)
                    affected = self.waiting_for(run) if failure.whole_queue else tried
                    self._fail(affected, failure, tries, since=messages[0].created_at)
            else:
                sent += len(messages)
                if self.kept_for:
                    expires_at = timezone.now() + self.kept_for
                    tried.update(state=State.DONE, attempts=tries, error="", expires_at=expires_at)
                else:
                    tried.delete()

    def discard_expired(self) -> None:
        expired = self._stored().filter(expires_at__lte=timezone.now())
        if expired.exists():
            self._drop(expired)

    def _fail(self, messages: QuerySet[Message], failure: Undelivered, tries: int, since: datetime) -> None:
        now = timezone.now()
        too_old = self.retried_for and now - since >= self.retried_for
        messages.update(error=str(failure))
        if not (failure.final or too_old or (self.most_tries and tries >= self.most_tries)):
            messages.update(due_at=now + max(retry_wait(tries, at_most=self.longest_wait), failure.wait))
        elif self.kept_for:
            messages.update(state=State.FAILED, due_at=now + failure.wait, expires_at=now + self.kept_for)
        else:
            self._drop(messages)

    @transaction.atomic
    def _drop(self, messages: QuerySet[Message]) -> None:
        self.report_dropped(messages.exclude(state=State.DONE))
        messages.delete()

    def _stored(self) -> QuerySet[Message]:
        return self.model._default_manager.order_by("pk")
