"""The tournaments that someone can find."""

from django.db.models import Exists, Func, OuterRef, Q, QuerySet, Subquery, Value
from django.utils import timezone

from ..models import Entrant, Forecast, Host, Question, Tournament, User
from ..models.questions import has_opened, looks_open
from ..people.access import MEMBER_STATUSES, bot_of, entries_of, is_administrator


def own_tournaments(user: User) -> QuerySet[Tournament]:
    """The tournaments that the user hosts or has entered."""
    return findable_tournaments(user).filter(_is_own(user))


def findable_tournaments(user: User) -> QuerySet[Tournament]:
    """The listed tournaments, and the user's own."""
    tournaments = Tournament.objects.filter(importing_at=None).order_by("-created_at", "-id")
    if is_administrator(user) and not bot_of(user):
        return tournaments
    return tournaments.filter(Q(visibility=Tournament.Visibility.LISTED) | _is_own(user))


def with_counts(tournaments: QuerySet[Tournament]) -> QuerySet[Tournament]:
    """Adds `entrant_count` and `question_count`, as anyone may see them."""
    entrants = Entrant.objects.filter(tournament=OuterRef("pk"), status=Entrant.Status.ACTIVE)
    questions = Question.objects.filter(has_opened(timezone.now()), tournament=OuterRef("pk"))
    return tournaments.select_related("test_set").annotate(
        entrant_count=_count(entrants), question_count=_count(questions)
    )


def with_news(tournaments: QuerySet[Tournament], user: User) -> QuerySet[Tournament]:
    """Adds to `with_counts`: `open_count`, `next_close` and, where the user can forecast, `unanswered`."""
    still_open = Question.objects.filter(looks_open(timezone.now()), tournament=OuterRef("pk"))
    own = (
        entries_of(user).filter(bot=None, status=Entrant.Status.ACTIVE)
        if user.is_authenticated
        else Entrant.objects.none()
    )
    answered = Forecast.objects.filter(question=OuterRef("pk"), entrant__in=own.values("pk"))
    unanswered = still_open.filter(~Exists(answered), tournament__in=own.values("tournament"))
    return with_counts(tournaments).annotate(
        open_count=_count(still_open),
        next_close=Subquery(still_open.exclude(closes_at=None).order_by("closes_at").values("closes_at")[:1]),
        unanswered=_count(unanswered) if user.is_authenticated else Value(0),
    )


def _is_own(user: User) -> Q:
    if not user.is_authenticated:
        return Q(pk__in=[])
    hosted = Host.objects.filter(Q(active=True) | Q(observes=True), user=user)
    entered = entries_of(user).filter(status__in=MEMBER_STATUSES)
    if bot := bot_of(user):
        return Q(pk__in=entered.filter(bot=bot).values("tournament"))
    return Q(pk__in=hosted.values("tournament")) | Q(pk__in=entered.values("tournament"))


def _count(rows: QuerySet) -> Subquery:
    return Subquery(rows.order_by().annotate(count=Func("pk", function="COUNT")).values("count"))
