"""Answers that someone gave before they had entered. They count only once they are saved as forecasts."""

from collections.abc import Mapping
from datetime import timedelta

from django.contrib.sessions.backends.base import SessionBase
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from competitions.core.errors import Invalid
from competitions.models import Entrant, Tournament, UnsavedAnswers, User

IN_SESSION = "brierpatch_drafts"  # the name that existing sessions have
KEPT_FOR = timedelta(days=14)
MOST_CHARACTERS = 200_000

Values = dict[str, str]


def unsaved_answers_of(tournament: Tournament, session: SessionBase, user: User) -> UnsavedAnswers | None:
    return _own(session, user).filter(tournament=tournament).order_by("changed_at").last()


def tournaments_with_unsaved_answers(session: SessionBase, user: User) -> QuerySet[Tournament]:
    """The running tournaments in which this person has answers that wait for them to join."""
    own = _own(session, user).exclude(answers={})
    running = Tournament.objects.filter(pk__in=own.values("tournament"), sealed_at=None)
    return running.exclude(visibility=Tournament.Visibility.MEMBERS)


def _own(session: SessionBase, user: User) -> QuerySet[UnsavedAnswers]:
    """This browser's own, unless they are another account's, and the user's from any browser."""
    own = Q(pk__in=session.get(IN_SESSION, []), user=None)
    if user.is_authenticated:
        own |= Q(user=user)
    elif IN_SESSION in session:
        own = Q(pk__in=session[IN_SESSION])
    return UnsavedAnswers.objects.filter(own)


def keep_answers(
    tournament: Tournament, session: SessionBase, user: User, answers: Mapping[str, Values | None]
) -> UnsavedAnswers:
    """Merge answers, by question number, into the unsaved. None takes one out, and any not given stay."""
    unsaved = unsaved_answers_of(tournament, session, user) or UnsavedAnswers(tournament=tournament)
    unsaved.answers = {number: values for number, values in (unsaved.answers | answers).items() if values}
    if len(repr(unsaved.answers)) > MOST_CHARACTERS:
        raise Invalid("too_long", "That is more than can be kept before you join. Join, and then go on.")
    if user.is_authenticated:
        unsaved.user = user
    unsaved.save()
    session[IN_SESSION] = list({*session.get(IN_SESSION, []), str(unsaved.pk)})
    return unsaved


def adopt_answers(session: SessionBase, user: User) -> None:
    UnsavedAnswers.objects.filter(pk__in=session.get(IN_SESSION, []), user=None).update(user=user)


def values_of(unsaved: UnsavedAnswers | None) -> Values:
    """The unsaved's answers, under the field names that the forecast form posts."""
    return {
        name: value for each in (unsaved.answers.values() if unsaved else ()) for name, value in each.items()
    }


def discard_old_answers() -> None:
    """Delete old own. An entrant's stays while the tournament runs: a host may be slow to let them in."""
    entry = Entrant.objects.filter(
        tournament=OuterRef("tournament"), user=OuterRef("user"), tournament__sealed_at=None
    )
    old = UnsavedAnswers.objects.filter(~Exists(entry), changed_at__lt=timezone.now() - KEPT_FOR)
    if old.exists():
        old.delete()
