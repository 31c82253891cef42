"""A scoring run: read one revision, score it, and store its boards unless newer ones are there."""

from django.db.models import Max

from .. import signals
from ..core.locks import one_revision
from ..formats.base import format_of
from ..jobs.runs import finishing
from ..models import Board, Ranking, Run, Scope, Tournament
from .analysis_runs import queue_analysis
from .reading import board_id_of, revision_of
from .scored import Scored
from .terms import terms_by_scope

KEPT_WHOLE = 5  # a request that began a few boards ago may still be reading one


def score_tournament(run: Run) -> None:
    tournament = run.tournament
    assert tournament
    with one_revision(tournament):
        terms = terms_by_scope(tournament)
        revisions = {scope: revision_of(tournament, scope) for scope in Scope}
        stale = [scope for scope in Scope if revisions[scope] > _stored_revision(tournament, scope)]
    run.revision = tournament.revision

    scored = format_of(tournament).score_boards({scope: terms[scope] for scope in stale}, run)
    for each in scored.values():
        run.device = each.device

    with finishing(run):
        for scope in stale:
            if revisions[scope] > _stored_revision(tournament, scope):
                _store(tournament, scope, revisions[scope], scored[scope])


def _stored_revision(tournament: Tournament, scope: str) -> int:
    return tournament.boards.filter(scope=scope).aggregate(latest=Max("revision"))["latest"] or 0


def _store(tournament: Tournament, scope: str, revision: int, scored: Scored) -> None:
    board = Board.objects.create(
        tournament=tournament,
        scope=scope,
        revision=revision,
        previous_id=board_id_of(tournament, scope),
        refusals=scored.refusals,
        answered=scored.answered,
        **scored.fields,
    )
    for fields in scored.rankings:
        Ranking.objects.create(board=board, **fields)
    setattr(tournament, f"{scope}_board", board)
    tournament.save(update_fields=[f"{scope}_board"])
    _prune(tournament, board)
    queue_analysis(board)
    signals.send_on_commit(signals.board_updated, tournament, board=board)


def _prune(tournament: Tournament, board: Board) -> None:
    """Drop what no page can show. After a seal everything stays, because a result may rest on any board."""
    if tournament.sealed_at:
        return
    newest_first = list(
        tournament.boards.filter(scope=board.scope).order_by("-revision").values_list("pk", flat=True)
    )
    Ranking.objects.filter(board__in=newest_first[2:], workings__isnull=False).update(workings=None)
    old = newest_first[KEPT_WHOLE:]
    if board.scope == Scope.PRIVATE or not format_of(tournament).keeps_rank_history:
        Board.objects.filter(pk__in=old).delete()
    else:  # an entrant's rank over time reads these two
        Ranking.objects.filter(board__in=old).exclude(
            mechanism__in=[tournament.mechanism, "standard"]
        ).delete()
