"""Mail that is failing or has failed. It names no address and counts nothing, so it shows no opt-out."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from competitions.models import Run, Tournament, User

SHOWN_FOR = timedelta(days=7)
BAD_ADDRESS = "Some mail was dropped, because its address does not take mail."
TOO_LATE = "Some mail was dropped, because it could not be sent in time."


def mail_trouble(tournament: Tournament | None = None) -> list[Run]:
    """The site's oldest mail run that is failing, and its latest that failed.

    Any tournament's counts, because one mail server serves them all.
    """
    runs = _mail_runs().exclude(error="")
    failing = runs.filter(state__in=[Run.State.PENDING, Run.State.RUNNING])
    # A bad address is no fault of the site's, so it is shown only to those who gave it.
    own = Q(tournament=tournament) | Q(arguments__inviting=tournament.pk) if tournament else Q()
    failed = runs.filter(state=Run.State.FAILED, finished_at__gt=timezone.now() - SHOWN_FOR)
    failed = failed.filter(~Q(error=BAD_ADDRESS) | own)
    return [*failing.order_by("id")[:1], *failed.order_by("-finished_at")[:1]]


def account_mail_trouble(users: Iterable[User]) -> dict[Any, Run]:
    """For administrators: by primary key, each account whose latest mail has not reached it."""
    latest = {run.user_id: run for run in _mail_runs().filter(user__in=list(users)).order_by("id")}
    return {pk: run for pk, run in latest.items() if run.error}


def _mail_runs() -> QuerySet[Run]:
    return Run.objects.filter(kind=Run.Kind.MAIL)
