"""An analysis run: rank intervals, lotteries' odds, the crowd and the topics, for one stored board."""

import io
import logging
from typing import Any

import numpy as np

from scoring import registry
from scoring.analysis import Uncertainty, bootstrap, odds
from scoring.analysis.by_topic import scores_by_topic
from scoring.results import Terms
from scoring.sheet import Sheet

from ..formats.base import format_of
from ..jobs.runs import finishing, keep_lease, queue_run
from ..models import Analysis, Board, Run, Scope, Seal, Tournament
from .reading import load_board, revision_of
from .sheets import stored_sheet
from .terms import stored_terms
from .topics import pack_topics
from .uncertainty import ODDS_FIGURES, figures_for

SEED = 0  # the same for every board, so that an analysis depends on its board's inputs alone
INPUTS = ("questions", "topics", "solution_id", "options", "excluded", "barred", "answered")
FINDINGS = ("facts", "arrays", "crowd", "crowd_scores", "topic_scores")

logger = logging.getLogger(__name__)


def queue_analysis(board: Board) -> None:
    if format_of(board.tournament).has_sheet(board):
        queue_run(Run.Kind.ANALYSIS, board.tournament, board=str(board.pk))


def analyse_board(run: Run) -> None:
    board = Board.objects.filter(pk=run.arguments["board"]).first()  # it may have been pruned
    analysis = board and (_copy_of_public(board) or _analyse(board, run))
    with finishing(run):
        if board and analysis and not _superseded(board):
            _discard_older(board)
            analysis.save()


def _superseded(board: Board) -> bool:
    """Whether a newer board of the same scope is stored or on its way, and no seal rests on this one.

    Scopes are kept apart, so that private changes cannot stop a public analysis.
    """
    newest = revision_of(Tournament.objects.get(pk=board.tournament_id), board.scope)
    return newest > board.revision and not Seal.objects.filter(board=board).exists()


def _discard_older(board: Board) -> None:
    """Delete older boards' analyses. A sealed board's stays, because entrants see it during a correction."""
    older = Board.objects.filter(
        tournament=board.tournament_id, scope=board.scope, revision__lt=board.revision
    )
    sealed = Seal.objects.filter(tournament=board.tournament_id).values("board")
    Analysis.objects.filter(board__in=older).exclude(board__in=sealed).delete()


def _copy_of_public(board: Board) -> Analysis | None:
    """A copy of the public board's analysis, if this private board has the same inputs."""
    public = Analysis.objects.filter(board__tournament=board.tournament_id, board__scope=Scope.PUBLIC)
    twin = public.select_related("board").first() if board.scope == Scope.PRIVATE else None
    if twin and all(getattr(twin.board, name) == getattr(board, name) for name in INPUTS):
        return Analysis(board=board, **{name: getattr(twin, name) for name in FINDINGS})
    return None


def _analyse(board: Board, run: Run) -> Analysis | None:
    if _superseded(board):
        return None
    crowd, sheet, results = format_of(board.tournament).crowd_of(board, lambda: keep_lease(run)), None, {}
    terms, rankings = stored_terms(board), board.rankings.order_by("id").values_list("mechanism", "options")
    for done, (mechanism, used) in enumerate(rankings, 1):
        if mechanism not in registry.mechanisms() or not (figures := figures_for(mechanism)):
            continue
        if _superseded(board):
            return None
        if mechanism == "standard" and (intervals := _standard_intervals(board, terms, run)):
            results[mechanism] = vars(intervals)
            continue
        sheet = sheet or stored_sheet(board, terms)
        # `used` has the k that auto chose. The GPU is left to scoring.
        options = registry.installed_options(board.options) | used | {"seed": SEED, "device": "cpu"}
        analyse = odds if figures == ODDS_FIGURES else bootstrap
        try:
            results[mechanism] = vars(analyse(sheet, mechanism, **options))
        except Exception:
            if registry.get(mechanism) in registry.BUILT_IN:
                raise
            logger.exception("The analysis of the %s mechanism failed", mechanism)
        keep_lease(run, done / len(rankings))
    topics = (
        _topic_scores(board, sheet or stored_sheet(board, terms), dict(rankings)) if board.topics else None
    )
    return _packed(board, results, crowd | {"topic_scores": topics})


def _topic_scores(board: Board, sheet: Sheet, used: dict[str, dict[str, Any]]) -> bytes | None:
    official = board.tournament.mechanism
    mechanism = official if official in used else "standard"
    options = registry.installed_options(board.options) | used[mechanism] | {"device": "cpu"}
    try:
        return pack_topics(scores_by_topic(sheet, mechanism, board.topics or (), **options))
    except Exception:
        if registry.get(mechanism) in registry.BUILT_IN:
            raise
        logger.exception("The %s mechanism failed to score the topics", mechanism)
        return None


def _standard_intervals(board: Board, terms: Terms, run: Run) -> Uncertainty | None:
    ranks = load_board(board.pk).rankings["standard"].ranks
    return format_of(board.tournament).standard_intervals(terms, ranks, lambda: keep_lease(run))


def _packed(board: Board, results: dict[str, dict[str, Any]], others: dict[str, Any]) -> Analysis:
    facts: dict[str, dict[str, Any]] = {mechanism: {} for mechanism in results}
    arrays: dict[str, Any] = {}
    for mechanism, fields in results.items():
        for field, value in fields.items():
            if isinstance(value, np.ndarray):
                arrays[f"{mechanism}.{field}"] = value
            else:
                facts[mechanism][field] = value
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return Analysis(board=board, facts=facts, arrays=buffer.getvalue(), **others)
