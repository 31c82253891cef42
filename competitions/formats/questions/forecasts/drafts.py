"""Answers that someone gave before they had entered. They count only once they are saved as forecasts."""

from collections.abc import Mapping
from datetime import timedelta

from django.contrib.sessions.backends.base import SessionBase
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from competitions.core.errors import Invalid
from competitions.models import Draft, Entrant, Tournament, User

IN_SESSION = "brierpatch_drafts"
KEPT_FOR = timedelta(days=14)
MOST_CHARACTERS = 200_000

Values = dict[str, str]


def draft_of(tournament: Tournament, session: SessionBase, user: User) -> Draft | None:
    return _own_drafts(session, user).filter(tournament=tournament).order_by("changed_at").last()


def drafted_tournaments(session: SessionBase, user: User) -> QuerySet[Tournament]:
    """The running tournaments in which this person has answers that wait for them to join."""
    drafts = _own_drafts(session, user).exclude(answers={})
    running = Tournament.objects.filter(pk__in=drafts.values("tournament"), sealed_at=None)
    return running.exclude(visibility=Tournament.Visibility.MEMBERS)


def _own_drafts(session: SessionBase, user: User) -> QuerySet[Draft]:
    """This browser's drafts, unless they are another account's, and the user's from any browser."""
    own = Q(pk__in=session.get(IN_SESSION, []), user=None)
    if user.is_authenticated:
        own |= Q(user=user)
    elif IN_SESSION in session:
        own = Q(pk__in=session[IN_SESSION])
    return Draft.objects.filter(own)


def keep_draft(
    tournament: Tournament, session: SessionBase, user: User, answers: Mapping[str, Values | None]
) -> Draft:
    """Merge answers, by question number, into the draft. None takes one out, and any not given stay."""
    draft = draft_of(tournament, session, user) or Draft(tournament=tournament)
    draft.answers = {number: values for number, values in (draft.answers | answers).items() if values}
    if len(repr(draft.answers)) > MOST_CHARACTERS:
        raise Invalid("too_long", "That is more than can be kept before you join. Join, and then go on.")
    if user.is_authenticated:
        draft.user = user
    draft.save()
    session[IN_SESSION] = list({*session.get(IN_SESSION, []), str(draft.pk)})
    return draft


def adopt_drafts(session: SessionBase, user: User) -> None:
    Draft.objects.filter(pk__in=session.get(IN_SESSION, []), user=None).update(user=user)


def values_of(draft: Draft | None) -> Values:
    """The draft's answers, under the field names that the forecast form posts."""
    return {name: value for each in (draft.answers.values() if draft else ()) for name, value in each.items()}


def discard_old_drafts() -> None:
    """Delete old drafts. An entrant's stays while the tournament runs: a host may be slow to let them in."""
    entry = Entrant.objects.filter(
        tournament=OuterRef("tournament"), user=OuterRef("user"), tournament__sealed_at=None
    )
    old = Draft.objects.filter(~Exists(entry), changed_at__lt=timezone.now() - KEPT_FOR)
    if old.exists():
        old.delete()
