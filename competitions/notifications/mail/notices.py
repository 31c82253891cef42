"""Notices: news that goes as a letter to each entrant. The feature that has the news declares its kind."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, ClassVar

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet, Value
from django.utils import timezone

from competitions.core.conf import setting
from competitions.core.locks import lock_row
from competitions.core.outages import failing_alone
from competitions.models import Entrant, Letter, Notice, Tournament
from competitions.people.access import profile_of
from competitions.people.addresses import address_of, opt_out_path

from .letters import queue_letters, write_letter
from .readers import next_readers
from .smtp import KEPT_FOR

REMIND_BEFORE = timedelta(hours=24)
REMINDERS_APART = timedelta(hours=12)  # so staggered closes share a mail, and each has 12 hours' warning
NEWS_FOR = timedelta(days=3)  # turning mail on announces nothing older


class NoticeKind(ABC):
    """A kind of notice, for `register_notices`. Call `announce` on news, or let the sweep ask `due`."""

    name: ClassVar[str]  # its words are in templates/competitions/mail/NAME.txt
    looks_ahead = timedelta()  # a notice that `due` finds covers what happens up to this long after it

    @abstractmethod
    def letters(self, notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
        """The letters for one batch of readers, skipping any that it does not concern. Use `letter_to`."""

    def readers(self, notice: Notice, count: int) -> list[Entrant]:
        """The next batch, in order of number, after `notice.reached`."""
        return next_readers(notice, count)

    def due(self, now: datetime) -> QuerySet[Any] | None:
        """The tournaments that need such a notice now, as `untold` gives them."""
        return None

    def untold(
        self, rows: QuerySet[Any], moment: str, *, quiet_since: datetime, tournament: str = "tournament"
    ) -> QuerySet[Any]:
        """(tournament id, kind) for each row whose field `moment` no notice of this kind has covered.

        A tournament that has had one since `quiet_since` is left out, so that its news gathers into one mail.
        """
        notices = Notice.objects.filter(tournament=OuterRef(tournament), kind=self.name)
        told = notices.filter(Q(through__gte=OuterRef(moment)) | Q(created_at__gt=quiet_since))
        return rows.exclude(Exists(told)).order_by().values_list(tournament, Value(self.name))

    @classmethod
    def announce(cls, tournament: Tournament, **fields: Any) -> None:
        """Queue a notice with these fields, if the site sends mail. A worker writes its letters."""
        if setting("SEND_MAIL"):
            notice = tournament.notices.create(kind=cls.name, created_at=timezone.now(), **fields)
            queue_letters([], tournament, notice=notice.pk)


KINDS: dict[str, NoticeKind] = {}


def register_notices(*kinds: NoticeKind) -> None:
    for kind in kinds:
        if KINDS.setdefault(kind.name, kind) is not kind:
            raise ValueError(f"Two features register the notice {kind.name}.")


def queue_due_notices() -> None:
    """Queue each notice that is due. The sweeper calls this, and it takes one query when none is."""
    if not setting("SEND_MAIL"):
        return
    for tournament_id, kind in due_notices(timezone.now()):
        with failing_alone("Queueing a notice", f"tournament {tournament_id}"), transaction.atomic():
            # Under this lock no resolution is half made, and another sweeper's notice shows.
            tournament = Tournament.objects.get(pk=tournament_id)
            lock_row(tournament)
            now = timezone.now()
            if (tournament_id, kind) in due_notices(now):
                _announce_due(tournament, KINDS[kind], now)


def due_notices(now: datetime) -> list[tuple[int, str]]:
    """The notices that are due, as (tournament id, kind), in one query."""
    first, *others = (due for kind in KINDS.values() if (due := kind.due(now)) is not None)
    return sorted(first.union(*others))


def notice_letters(notice: Notice, readers: Sequence[Entrant]) -> list[Letter]:
    """A notice's letters to these readers. An account that is switched off, or has no address, gets none."""
    reachable = [each for each in readers if not each.user or (each.user.is_active and address_of(each.user))]
    return list(KINDS[notice.kind].letters(notice, reachable))


def letter_to(notice: Notice, entrant: Entrant, **context: Any) -> Letter:
    user, tournament = entrant.user, notice.tournament
    letter = write_letter(
        notice.kind,
        address_of(user),
        opt_out_path("user", entrant.user_id),
        profile_of(user).timezone or tournament.timezone,
        tournament=tournament,
        name=profile_of(user).name if tournament.team_size > 1 else entrant.name,  # not a teammate's name
        **context,
    )
    letter.user, letter.expires_at = user, notice.created_at + KEPT_FOR
    return letter


def span_of(notice: Notice) -> tuple[datetime, datetime]:
    """The time that a notice found by `due` covers."""
    assert notice.since and notice.through
    return notice.since, notice.through


def _announce_due(tournament: Tournament, kind: NoticeKind, now: datetime) -> None:
    earliest = now - NEWS_FOR
    last = tournament.notices.filter(kind=kind.name).aggregate(through=Max("through"))["through"]
    kind.announce(tournament, since=max(last or earliest, earliest), through=now + kind.looks_ahead)
