"""Mail about proposals. It never reads an accepted one's question, which may not have opened."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet

from ..formats.questions.notices import listing
from ..models import Entrant, Letter, Notice, Proposal, Teammate
from ..notifications.mail.notices import NEWS_FOR, NoticeKind, letter_to, span_of
from ..notifications.mail.readers import next_hosts, next_readers
from .reading import FOR_HOSTS_TO_DECIDE

SETTLE = timedelta(minutes=15)  # time to propose, or to decide, the rest
HOSTS_TOLD_APART = timedelta(days=1)


class ProposalsWaiting(NoticeKind):
    """For hosts, when there is a new one. It lists all that wait."""

    name = "proposed"

    def due(self, now: datetime) -> QuerySet[Any]:
        new = _waiting().filter(proposed_at__gt=now - NEWS_FOR, proposed_at__lte=now - SETTLE)
        return self.untold(new, "proposed_at", quiet_since=now - HOSTS_TOLD_APART)

    def readers(self, notice: Notice, count: int) -> list[Entrant]:
        return next_hosts(notice, count)

    def letters(self, notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
        if waiting := list(_waiting().filter(tournament=notice.tournament).only("title")):
            yield from (letter_to(notice, host, **listing(waiting)) for host in readers)


class ProposalsDecided(NoticeKind):
    """For whoever wrote them."""

    name = "decided"

    def due(self, now: datetime) -> QuerySet[Any]:
        return self.untold(_decided(now - NEWS_FOR, now - SETTLE), "decided_at", quiet_since=now - SETTLE)

    def readers(self, notice: Notice, count: int) -> list[Entrant]:
        authors = _decided(*span_of(notice)).filter(tournament=notice.tournament).values("author")
        teams = Teammate.objects.filter(user__in=authors).values("entrant")
        return next_readers(notice, count, among=Q(user__in=authors) | Q(pk__in=teams))

    def letters(self, notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
        decided = list(_decided(*span_of(notice)).filter(tournament=notice.tournament).defer("description"))
        for reader in readers:
            if own := [each for each in decided if each.author_id == reader.user_id]:
                yield letter_to(notice, reader, **listing(own))


def _waiting() -> QuerySet[Proposal]:
    return Proposal.objects.filter(FOR_HOSTS_TO_DECIDE, tournament__sealed_at=None)


def _decided(since: datetime, through: datetime) -> QuerySet[Proposal]:
    return Proposal.objects.filter(decided_at__gt=since, decided_at__lte=through)
