"""Mail about comments. It has links, and no writer's words or name, which could be hidden or erased later."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from ..core.conf import setting
from ..core.outages import failing_alone
from ..models import Comment, Entrant, Letter, Notice, ReplyAlert, Tournament, User
from ..notifications.mail.letters import queue_letters, write_letter
from ..notifications.mail.notices import NoticeKind, letter_to
from ..notifications.mail.readers import next_hosts, user_gets_notices
from ..people.access import Access, profile_of
from ..people.addresses import address_of, opt_out_path
from .reading import Reader, waiting_comments

REPLIES_APART = timedelta(hours=1)  # between two mails to one person about one tournament
WAITING_APART = timedelta(hours=6)  # between two mails to a tournament's hosts
GIVE_UP_AFTER = timedelta(days=90)  # on a reply that its reader still cannot read
ALERTS_AT_ONCE = 200
LISTED = 10  # links in one letter


class CommentsWaiting(NoticeKind):
    """Its readers are the hosts. It counts when it is written, and is dropped if nothing waits by then."""

    name = "comments_waiting"

    def readers(self, notice: Notice, count: int) -> list[Entrant]:
        return next_hosts(notice, count)

    def letters(self, notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
        if count := waiting_comments(notice.tournament).count():
            yield from (letter_to(notice, each, count=count) for each in readers)


def alert_hosts(tournament: Tournament) -> None:
    """Queue a mail to the hosts, unless one is already waiting its turn."""
    if not setting("SEND_MAIL"):
        return
    now, notices = timezone.now(), tournament.notices.filter(kind=CommentsWaiting.name)
    last = notices.aggregate(at=Max("through"))["at"]
    if last is None or last <= now:
        at = max(now, last + WAITING_APART) if last else now
        notice = tournament.notices.create(kind=CommentsWaiting.name, created_at=now, through=at)
        queue_letters([], tournament, not_before=at, notice=notice.pk)


def alert_writer(answered: Comment, *, about: Comment) -> None:
    if setting("SEND_MAIL") and answered.author_id:
        about.alerts.create(user_id=answered.author_id, due_at=timezone.now())


def mail_replies() -> None:
    """Tell each person of the answers that they can now read, in one letter for each tournament."""
    due = ReplyAlert.objects.filter(due_at__lte=timezone.now()).order_by("due_at", "id")
    pairs = due.values_list("comment__tournament", "user")[:ALERTS_AT_ONCE]
    for tournament, user in sorted(set(pairs)):
        with failing_alone("Mailing replies", f"tournament {tournament}"), transaction.atomic():
            # Locked, so that two sweepers do not both write to them.
            alerts = ReplyAlert.objects.filter(user=user, comment__tournament=tournament)
            list(alerts.select_for_update(of=["self"]).order_by("pk"))
            wanted = alerts.filter(user_gets_notices()).first()
            if wanted and _is_reachable(access := Access(wanted.comment.tournament, wanted.user)):
                _mail(alerts, access)
            else:
                alerts.delete()


def _mail(alerts: QuerySet[ReplyAlert], access: Access) -> None:
    now, tournament = timezone.now(), access.tournament
    alerts.filter(sent=True, due_at__lte=now).delete()
    unsent = alerts.filter(sent=False)
    if held_until := alerts.filter(sent=True).aggregate(at=Max("due_at"))["at"]:
        unsent.filter(due_at__lt=held_until).update(due_at=held_until)
        return
    comments = Comment.objects.filter(pk__in=unsent.values("comment"))
    readable = Reader.of(access, comments).readable().filter(pk__in=comments)
    news = list(readable.select_related("question").defer("text", "question__description").order_by("id"))
    unsent.filter(comment__in=news).update(sent=True, due_at=now + REPLIES_APART)
    unsent.filter(comment__made_at__lt=now - GIVE_UP_AFTER).delete()
    unsent.update(due_at=now + REPLIES_APART)
    if news:
        queue_letters([_letter(tournament, access.user, news)], tournament)


def _letter(tournament: Tournament, user: User, news: list[Comment]) -> Letter:
    profile = profile_of(user)
    letter = write_letter(
        "replied",
        address_of(user),
        opt_out_path("user", user.pk),
        profile.timezone or tournament.timezone,
        tournament=tournament,
        name=profile.name,
        count=len(news),
        comments=news[:LISTED],
        more=len(news[LISTED:]),
    )
    letter.user = user
    return letter


def _is_reachable(access: Access) -> bool:
    has_mail = setting("SEND_MAIL") and access.user.is_active and address_of(access.user)
    return bool(has_mail) and (access.takes_part or access.owns_a_member)
