"""Finding look-alike entrants, and what a host decides about them. Entrants see none of it."""

from collections.abc import Collection
from dataclasses import asdict

from django.utils import timezone

from ..boards.sheets import entrant_columns
from ..boards.terms import current_terms
from ..core.errors import Conflict, Invalid
from ..core.locks import one_revision
from ..formats.base import format_of
from ..jobs.runs import finishing, keep_lease, queue_run
from ..models import Entrant, Review, Run, Tournament, User
from ..people.entrants import disqualify_entrant
from ..people.host_actions import host_action, require_reason
from .checklist import Checklist, Lookalikes

LOOKUP_BATCH = 500


def start_review(tournament: Tournament, *, host: User | None) -> Run:
    with host_action(tournament, by=host, action="start review"):
        if host:
            format_of(tournament).open_if_awaited(host)
        return _queue_review(tournament)


def keep_group(tournament: Tournament, key: str, *, host: User | None, reason: str = "") -> None:
    with host_action(tournament, by=host, action="keep look-alikes", reason=reason) as entry:
        group = Checklist(tournament).group_with(key)
        if group.decision != "undecided":
            raise Conflict("no_change", "This group has already been decided.")
        tournament.kept_groups.create(members=group.remaining)
        entry.subject, entry.details = _subject(group), _evidence(group)


def disqualify_group(
    tournament: Tournament, key: str, *, host: User, reason: str, spared: Collection[int] = ()
) -> None:
    """Disqualify every member but the `spared`, who are kept. The boards and the review are then redone."""
    reason = require_reason(reason)
    with host_action(tournament, by=host, action="disqualify look-alikes", reason=reason) as entry:
        group = Checklist(tournament).group_with(key)
        if not set(spared) <= set(group.members):
            raise Invalid("not_in_group", "Only members of this group can be spared.", item="spared")
        leaving = sorted(set(group.remaining) - set(spared))
        if not leaving:
            raise Conflict("no_change", "That leaves nobody in this group to disqualify.")
        for start in range(0, len(leaving), LOOKUP_BATCH):
            batch = leaving[start : start + LOOKUP_BATCH]
            for entrant in tournament.entrants.filter(number__in=batch, status=Entrant.Status.ACTIVE):
                disqualify_entrant(entrant, host=host, reason=reason)
        if len(set(spared)) > 1:
            tournament.kept_groups.create(members=sorted(set(spared)))
        entry.subject = _subject(group)
        entry.details = _evidence(group) | {"spared": ", ".join(map(str, spared)) or "nobody"}
        _queue_review(tournament)


def review_tournament(run: Run) -> None:
    tournament = run.tournament
    assert tournament
    with one_revision(tournament):
        terms = current_terms(tournament)  # all questions are evidence, even if not all decide
    run.revision = tournament.revision
    compared = format_of(tournament).compare(terms, entrant_columns(tournament), lambda: keep_lease(run))
    comparison = asdict(compared)
    with finishing(run):
        if not Review.objects.filter(tournament=tournament, revision__gt=run.revision).exists():
            found = comparison | {"revision": run.revision, "reviewed_at": timezone.now()}
            Review.objects.update_or_create(tournament=tournament, defaults=found)


def _queue_review(tournament: Tournament) -> Run:
    # A run that has not started will read this revision.
    waiting = tournament.runs.filter(kind=Run.Kind.REVIEW, state=Run.State.PENDING, attempts=0)
    return waiting.first() or queue_run(Run.Kind.REVIEW, tournament)


def _subject(group: Lookalikes) -> str:
    return "entrants " + ", ".join(map(str, group.members))


def _evidence(group: Lookalikes) -> dict[str, object]:
    return {"shared": group.shared, "distance": round(group.distance, 4), "usual": round(group.usual, 4)}
