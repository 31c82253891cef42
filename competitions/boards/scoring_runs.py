"""A scoring run: read one revision, score it, and store its boards unless newer ones are there."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.db.models import Max, Min
from numpy.typing import NDArray

import scoring
from scoring.grid import MISSED
from scoring.results import Terms
from scoring.scores import rank_lowest_first
from scoring.sheet import Sheet
from scoring.solution import public_score

from .. import signals
from ..core.conf import setting
from ..core.locks import one_revision
from ..formats.submissions.solutions import has_solution, solution_of
from ..jobs.runs import finishing, keep_lease
from ..models import Board, Ranking, Run, Scope, Submission, Tournament
from ..models.boards import FLOATS, INTEGERS
from .analysis_runs import queue_analysis
from .reading import board_id_of, revision_of
from .sheets import Remembered, Sheets
from .terms import terms_as_stored, terms_by_scope

KEPT_WHOLE = 5  # a request that began a few boards ago may still be reading one
STANDARD_ALONE = "A test set's public rows are scored by the standard rule alone."

_last_rows: Remembered = {}  # the next run is usually the same tournament's, with one more outcome


@dataclass(frozen=True)
class Scored:
    terms: dict[str, Any]  # as stored
    answered: bytes
    rankings: list[dict[str, object]]
    refusals: dict[str, str]
    device: str


def score_tournament(run: Run) -> None:
    tournament = run.tournament
    assert tournament
    with one_revision(tournament):
        terms = terms_by_scope(tournament)
        revisions = {scope: revision_of(tournament, scope) for scope in Scope}
        stale = [scope for scope in Scope if revisions[scope] > _stored_revision(tournament, scope)]
    run.revision = tournament.revision

    scored: dict[str, Scored] = {}
    sheets = Sheets(
        tournament, [terms[each] for each in stale], lambda done: keep_lease(run, 0.9 * done), _last_rows
    )
    for scope in stale:
        same = next((done for done in scored.values() if done.terms == terms_as_stored(terms[scope])), None)
        if has_solution(tournament) and scope == Scope.PUBLIC:
            scored[scope] = _best_public_scores(tournament, terms[scope])
        elif tournament.is_test_set or not same:
            scored[scope] = _score(tournament, terms[scope], sheets.of(terms[scope]), run)
        else:
            scored[scope] = same
        run.device = scored[scope].device

    with finishing(run):
        for scope in stale:
            if revisions[scope] > _stored_revision(tournament, scope):
                _store(tournament, scope, revisions[scope], scored[scope])


def _stored_revision(tournament: Tournament, scope: str) -> int:
    return tournament.boards.filter(scope=scope).aggregate(latest=Max("revision"))["latest"] or 0


def _score(tournament: Tournament, terms: Terms, sheet: Sheet, run: Run) -> Scored:
    keep_lease(run)
    signals.before_scoring.send(Run, sheet=sheet)
    results = scoring.score_all(sheet, terms.rules.options, device=setting("DEVICE"))
    scores = {name: result for name, result in results.items() if not isinstance(result, scoring.Refused)}
    if terms.solution:  # its rows are never explained one by one, so only an account needs workings
        plain = [name for name in scores if not scoring.registry.get(name).account]
        scores |= {name: replace(scores[name], workings=None) for name in plain}
    standard = scores["standard"]
    return Scored(
        terms=terms_as_stored(terms)
        | ({"solution_id": tournament.test_set.solution_id} if terms.solution else {}),
        answered=standard.answered.astype(INTEGERS).tobytes(),
        rankings=[_ranking_fields(name, result) for name, result in scores.items()],
        refusals={name: str(result) for name, result in results.items() if name not in scores},
        device=_device_used(standard),
    )


def _best_public_scores(tournament: Tournament, terms: Terms) -> Scored:
    """A test set's public board. Each submission was scored as it arrived."""
    submissions = Submission.objects.filter(entrant__tournament=tournament)
    best = dict(submissions.values_list("entrant__number").annotate(best=Min(Submission.LOSS)))
    totals = np.full(max([tournament.last_entrant_number, *best]) + 1, MISSED)
    totals[list(best)] = list(best.values())
    totals[terms.excluded] = MISSED
    listed, rows = totals != MISSED, len(solution_of(tournament).scored.rows["public"])
    barred = _behind_a_sibling(tournament, totals) if tournament.bots_can_win else list(terms.barred)
    field = listed & ~np.isin(np.arange(len(totals)), barred)
    ranks = np.zeros(len(totals), np.int32)
    ranks[field] = rank_lowest_first(totals[field])
    answered, scores = (rows * listed).astype(np.int32), np.where(listed, public_score(totals), np.nan)
    result = scoring.Scores("standard", scores, ranks, answered, listed & ~field, totals, "cpu", {}, None)
    return Scored(
        terms=terms_as_stored(terms) | {"row_count": rows, "barred": barred},
        answered=answered.astype(INTEGERS).tobytes(),
        rankings=[_ranking_fields("standard", result)],
        refusals=dict.fromkeys(scoring.registry.mechanisms().keys() - {"standard"}, STANDARD_ALONE),
        device="cpu",
    )


def _behind_a_sibling(tournament: Tournament, losses: NDArray[np.int64]) -> list[int]:
    """The numbers of the entries that another of their owner's has beaten, and so are unranked.

    The public score decides, because it is a secret which entry holds the final.
    """
    owned = defaultdict(list)
    spares = tournament.entrants.filter(spare_of__isnull=False, number__lt=len(losses))
    for number, main in spares.values_list("number", "spare_of"):
        owned[main or number].append(number)
    behind: list[int] = []
    for main, others in owned.items():
        scored = [each for each in (main, *others) if each < len(losses) and losses[each] != MISSED]
        behind += sorted(scored, key=losses.__getitem__)[1:]
    return sorted(behind)


def _device_used(scores: "scoring.Scores") -> str:
    from scoring.kernels.devices import faults  # it imports torch, which a web process never needs

    return "cpu, because the GPU failed" if faults and scores.device == "cpu" else scores.device


def _ranking_fields(mechanism: str, result: "scoring.Scores") -> dict[str, object]:
    listed = np.flatnonzero(~np.isnan(result.scores))
    ranks, size = result.ranks[listed].astype(np.int64), len(result.scores)
    order = np.sort(np.where(ranks, ranks, size + 1) * size + listed) % size  # by rank, with guests last
    return {
        "mechanism": mechanism,
        "options": result.options,
        "order": order.astype(INTEGERS).tobytes(),
        "scores": result.scores[order].astype(FLOATS).tobytes(),
        "ranks": result.ranks.astype(INTEGERS).tobytes(),
        "workings": result.workings.to_bytes() if result.workings else None,
    }


def _store(tournament: Tournament, scope: str, revision: int, scored: Scored) -> None:
    board = Board.objects.create(
        tournament=tournament,
        scope=scope,
        revision=revision,
        previous_id=board_id_of(tournament, scope),
        refusals=scored.refusals,
        answered=scored.answered,
        **scored.terms,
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
    if board.scope == Scope.PRIVATE or tournament.is_test_set:  # a test set has a board per submission
        Board.objects.filter(pk__in=old).delete()
    else:  # an entrant's rank over time reads these two
        Ranking.objects.filter(board__in=old).exclude(
            mechanism__in=[tournament.mechanism, "standard"]
        ).delete()
