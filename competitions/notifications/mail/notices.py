"""Queueing notices to entrants. Nothing is queued unless the site sends mail."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from competitions.core import limits
from competitions.core.conf import setting
from competitions.core.errors import Conflict
from competitions.core.locks import lock_row
from competitions.core.outages import failing_alone
from competitions.models import Clarification, Entrant, Notice, Tournament, User
from competitions.people.host_actions import ANY_STAGE, Stage, host_action

from .due import NEWS_FOR, REMIND_BEFORE, due_notices, unclaimed_with_addresses
from .invitations import MAILING_RESULTS, allowance_of
from .outbox import queue_letters, require_mail
from .reach import reach_of


def queue_due_notices() -> None:
    """The sweeper's step: one query when nothing is due."""
    if not setting("SEND_MAIL"):
        return
    for tournament_id, kind in due_notices(timezone.now()):
        with failing_alone("Queueing a notice", f"tournament {tournament_id}"), transaction.atomic():
            # Under this lock no resolution is half made, and another sweeper's notice shows.
            tournament = Tournament.objects.get(pk=tournament_id)
            lock_row(tournament)
            now = timezone.now()
            if (tournament_id, kind) in due_notices(now):
                _announce_due(tournament, kind, now)


@transaction.atomic
def announce_result(tournament: Tournament, version: int) -> None:
    """Once for each version, however often it is called."""
    if setting("SEND_MAIL"):
        lock_row(tournament)
        if not tournament.notices.filter(version=version).exists():
            _announce(tournament, Notice.Kind.RESULT, version=version)


def announce_clarification(tournament: Tournament, clarification: Clarification) -> None:
    if setting("SEND_MAIL"):
        _announce(tournament, Notice.Kind.CLARIFIED, clarification=clarification)


def announce_rescoring(tournament: Tournament) -> None:
    if setting("SEND_MAIL"):
        _announce(tournament, Notice.Kind.RESCORED)


def send_announcement(tournament: Tournament, subject: str, text: str, *, host: User) -> int:
    """Returns how many people it will reach."""
    with host_action(tournament, by=host, action="announce", stages=ANY_STAGE) as entry:
        require_mail()
        today = tournament.notices.filter(
            kind=Notice.Kind.ANNOUNCED, created_at__gt=timezone.now() - timedelta(days=1)
        )
        if today.count() >= limits.ANNOUNCEMENTS_A_DAY:
            message = f"A tournament can send {limits.ANNOUNCEMENTS_A_DAY} announcements a day."
            raise Conflict("too_many_announcements", message)
        if not (reached := reach_of(tournament).reached):
            raise Conflict("nobody_to_mail", "Nothing was sent, because mail reaches no entrant yet.")
        entry.details = {"title": subject}
        _announce(tournament, Notice.Kind.ANNOUNCED, subject=" ".join(subject.split()), text=text)
    return reached


def mail_imported_results(tournament: Tournament, *, host: User) -> int:
    """To as many as the host's daily allowance covers. A later call goes on from there."""
    with host_action(tournament, by=host, action=MAILING_RESULTS, stages=[Stage.PUBLISHED]) as entry:
        require_mail()
        waiting = list(
            still_to_be_mailed(tournament).values_list("number", flat=True)[: limits.INVITEES_A_DAY]
        )
        if not waiting:
            raise Conflict("all_mailed", "Every imported entrant with an address has had their result.")
        if not (numbers := waiting[: allowance_of(host)]):
            message = (
                f"A host can mail {limits.INVITEES_A_DAY:,} people a day who have no account. Go on tomorrow."
            )
            raise Conflict("too_many_invitations", message)
        entry.details = {"addresses": len(numbers)}
        _announce(tournament, Notice.Kind.IMPORTED, reached=numbers[0] - 1, last=numbers[-1])
    return len(numbers)


def still_to_be_mailed(tournament: Tournament) -> QuerySet[Entrant]:
    mailed = tournament.notices.filter(kind=Notice.Kind.IMPORTED).aggregate(last=Max("last"))["last"]
    return unclaimed_with_addresses(tournament).filter(number__gt=mailed or 0)


def _announce_due(tournament: Tournament, kind: str, now: datetime) -> None:
    earliest = now - NEWS_FOR
    last = tournament.notices.filter(kind=kind).aggregate(through=Max("through"))["through"]
    through = now if kind == Notice.Kind.RESOLVED else now + REMIND_BEFORE
    _announce(tournament, kind, since=max(last or earliest, earliest), through=through)


def _announce(tournament: Tournament, kind: str, **covering: object) -> None:
    notice = tournament.notices.create(kind=kind, created_at=timezone.now(), **covering)
    queue_letters([], tournament, notice=notice.pk)
