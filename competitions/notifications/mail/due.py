"""Which notices are due, what each covers, and who gets it. No private resolution is ever read here."""

from copy import copy
from datetime import datetime, timedelta

from django.contrib.auth import get_user_model
from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet, Value

from competitions.core.conf import setting
from competitions.formats.questions.status import has_opened
from competitions.models import Entrant, Notice, Question, Teammate, Tournament

REMIND_BEFORE = timedelta(hours=24)
REMINDERS_APART = timedelta(hours=12)  # so staggered closes share a mail, and each has 12 hours' warning
RESOLUTIONS_SETTLE = timedelta(minutes=15)  # time to resolve the rest, or to undo a slip
RESOLUTIONS_APART = timedelta(hours=1)
NEWS_FOR = timedelta(days=3)  # turning mail on announces nothing older


def closing_questions(since: datetime, through: datetime, now: datetime) -> QuerySet[Question]:
    """Those that look open to entrants, as a private question does even once it is resolved."""
    return Question.objects.filter(
        has_opened(now),
        revealed=False,
        tournament__sealed_at=None,
        closes_at__gt=max(since, now),
        closes_at__lte=through,
    )


def closing_test_sets(through: datetime, now: datetime) -> QuerySet[Tournament]:
    """Those that can take a submission."""
    return Tournament.objects.filter(
        test_set__solution__isnull=False,
        test_set__deadline_passed=False,
        closes_at__gt=now,
        closes_at__lte=through,
    )


def resolved_questions(since: datetime, through: datetime) -> QuerySet[Question]:
    return Question.objects.filter(
        private=False,
        tournament__published_at=None,
        resolution__resolved_at__gt=since,
        resolution__resolved_at__lte=through,
    )


def due_notices(now: datetime) -> list[tuple[int, str]]:
    """(tournament id, kind), in one query."""
    closing = closing_questions(now, now + REMIND_BEFORE, now).exclude(
        _covered(Notice.Kind.CLOSING, "closes_at", now - REMINDERS_APART)
    )
    resolved = resolved_questions(now - NEWS_FOR, now - RESOLUTIONS_SETTLE).exclude(
        _covered(Notice.Kind.RESOLVED, "resolution__resolved_at", now - RESOLUTIONS_APART)
    )
    deadlines = closing_test_sets(now + REMIND_BEFORE, now).exclude(
        _covered(Notice.Kind.DEADLINE, "closes_at", now - REMINDERS_APART, tournament="pk")
    )
    due = closing.order_by().values_list("tournament", Value("closing"))
    due = due.union(
        resolved.order_by().values_list("tournament", Value("resolved")),
        deadlines.values_list("pk", Value("deadline")),
    )
    return sorted(due)


def next_readers(notice: Notice, count: int) -> list[Entrant]:
    """An entrant for each of its members who gets notices, with that member as its `user`.

    An owner of several entries is written to for the ranked one.
    An address in an imported file gets its result, and nothing else.
    """
    if notice.kind == Notice.Kind.IMPORTED:
        unclaimed = unclaimed_with_addresses(notice.tournament)
        return list(unclaimed.filter(number__gt=notice.reached, number__lte=notice.last or 0)[:count])
    ranked = Q(spare_of=None) if notice.tournament.bots_can_win else Q(bot=None)
    before_it = notice.tournament.entrants.filter(
        ranked | Q(number__lt=OuterRef("number")), user=OuterRef("user"), status=Entrant.Status.ACTIVE
    )
    users = get_user_model()._default_manager.filter(**setting("NOTICE_USERS"))
    willing = Exists(users.exclude(brierpatch_profile__wants_notices=False).filter(pk=OuterRef("user")))
    mates = Teammate.objects.filter(willing).select_related("user__brierpatch_profile")
    entrants = (
        notice.tournament.entrants.annotate(reads=willing)
        .filter(Q(reads=True) | Exists(mates.filter(entrant=OuterRef("pk"))))
        .filter(status=Entrant.Status.ACTIVE, number__gt=notice.reached)
        .filter(ranked | ~Exists(before_it))
        .select_related("user__brierpatch_profile")
        .prefetch_related(Prefetch("teammates", mates))
    )
    readers: list[Entrant] = []
    for entrant in entrants.order_by("number")[:count]:
        for user in [entrant.user] * entrant.reads + [mate.user for mate in entrant.teammates.all()]:
            readers.append(copy(entrant))
            readers[-1].user = user
    return readers


def unclaimed_with_addresses(tournament: Tournament) -> QuerySet[Entrant]:
    unclaimed = tournament.entrants.filter(claimable=True, status=Entrant.Status.ACTIVE)
    return unclaimed.exclude(email="").order_by("number")


def _covered(kind: str, moment: str, quiet_since: datetime, tournament: str = "tournament") -> Exists:
    """A notice has told of this moment already, or the last one was too recent for another."""
    notices = Notice.objects.filter(tournament=OuterRef(tournament), kind=kind)
    return Exists(notices.filter(Q(through__gte=OuterRef(moment)) | Q(created_at__gt=quiet_since)))
