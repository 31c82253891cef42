"""A notice in a host's own words."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.utils import timezone

from competitions.core import limits
from competitions.core.errors import Conflict
from competitions.models import Entrant, Letter, Notice, Tournament, User
from competitions.people.host_actions import ANY_STAGE, host_action

from .letters import require_mail
from .notices import NoticeKind, letter_to
from .readers import reach_of


class Announcement(NoticeKind):
    name = "announced"

    def letters(self, notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
        return (letter_to(notice, each, subject=notice.subject, text=notice.text) for each in readers)


def send_announcement(tournament: Tournament, subject: str, text: str, *, host: User) -> int:
    """Mail a host's announcement to the entrants, and return how many people it will reach."""
    with host_action(tournament, by=host, action="announce", stages=ANY_STAGE) as entry:
        require_mail()
        today = tournament.notices.filter(
            kind=Announcement.name, created_at__gt=timezone.now() - timedelta(days=1)
        )
        if today.count() >= limits.ANNOUNCEMENTS_A_DAY:
            message = f"A tournament can send {limits.ANNOUNCEMENTS_A_DAY} announcements a day."
            raise Conflict("too_many_announcements", message)
        if not (reached := reach_of(tournament).reached):
            raise Conflict("nobody_to_mail", "Nothing was sent, because mail reaches no entrant yet.")
        entry.details = {"title": subject}
        Announcement.announce(tournament, subject=" ".join(subject.split()), text=text)
    return reached
