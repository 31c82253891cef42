"""A test set's boards. The public one has each entrant's best score, and the private one scores finals.

Once a round of targets is released, the public one scores the finals too, on those targets alone.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, cast
from uuid import UUID

import numpy as np
from django.db.models import Min
from numpy.typing import NDArray

import scoring
from competitions.boards.scored import Scored, board_fields, ranking_fields, score_sheet
from competitions.boards.sheets import entrant_columns
from competitions.jobs.runs import keep_lease
from competitions.models import Run, Scope, Submission, Tournament
from competitions.models.boards import INTEGERS
from scoring.metrics import BRIER
from scoring.results import Terms
from scoring.scores import rank_lowest_first
from scoring.sheet import Sheet

from .finals import final_ids, stored_finals
from .solutions import has_solution, load_solution, solution_of

STANDARD_ALONE = "A test set's public rows are scored by the standard rule alone."
BRIER_ALONE = "The other mechanisms need the Brier score as the metric."


def score_board(tournament: Tournament, scope: str, terms: Terms, run: Run) -> Scored:
    solution_id = tournament.test_set.solution_id
    if scope == Scope.PUBLIC and (released := tournament.test_set.released_id):
        solution_id, terms = released, with_solution(tournament, terms, released)
    elif scope == Scope.PUBLIC and has_solution(tournament):
        return _best_public_scores(tournament, terms)
    fields, entrants = board_fields(terms), entrant_columns(tournament)
    if terms.solution:
        rows = len(terms.solution.rows[terms.rules.scope])
        fields |= {"solution_id": solution_id, "row_count": rows}
    still_working = partial(keep_lease, run)
    if tournament.test_set.metric == BRIER:
        sheet = sheet_of_finals(tournament, terms, entrants, still_working)
        return score_sheet(sheet, fields, run, explained=False)
    if terms.solution is None:
        return _standard_alone(fields, _ranked({}, len(entrants), [], 0, tournament), BRIER_ALONE)
    finals = stored_finals(final_ids(tournament), terms.solution, still_working)
    return _standard_alone(fields, terms.rank_finals(finals, entrants).scores, BRIER_ALONE)


def with_solution(tournament: Tournament, terms: Terms, solution_id: UUID) -> Terms:
    """These terms, for scoring the finals on the deciding rows of one stored solution."""
    rules = replace(terms.rules, scope=cast(Any, tournament.final_scope))
    return replace(terms, rules=rules, solution=load_solution(solution_id).scored)


def sheet_of_finals(
    tournament: Tournament, terms: Terms, entrants: NDArray[np.int64], still_working: Callable[[], object]
) -> Sheet:
    """Each entrant's best final. Only `brier` has a sheet."""
    if terms.solution is None:  # before the deadline, so the sheet has no rows
        return terms.sheet(lambda question: np.empty(0, np.int32), entrants)
    return terms.sheet_of_best(stored_finals(final_ids(tournament), terms.solution, still_working), entrants)


def _best_public_scores(tournament: Tournament, terms: Terms) -> Scored:
    """The public board, of each entrant's best score. It needs no sheet: each was scored as it arrived."""
    scored = Submission.objects.filter(entrant__tournament=tournament).exclude(public_loss=None)
    best = dict(scored.values_list("entrant__number").annotate(best=Min(Submission.LOSS)))
    columns, rows = max([tournament.last_entrant_number, *best]) + 1, solution_of(tournament).scored.rows
    for number in terms.excluded:
        best.pop(number, None)
    barred = _behind_a_sibling(tournament, best) if tournament.bots_can_win else list(terms.barred)
    fields = board_fields(terms, row_count=len(rows["public"]), barred=barred)
    return _standard_alone(
        fields, _ranked(best, columns, barred, fields["row_count"], tournament), STANDARD_ALONE
    )


def _ranked(
    losses: dict[int, int], columns: int, barred: list[int], rows: int, tournament: Tournament
) -> "scoring.Scores":
    """The scores and ranks of public losses, which are given by entrant number."""
    totals, listed = np.zeros(columns, np.int64), np.zeros(columns, bool)
    totals[list(losses)], listed[list(losses)] = list(losses.values()), True
    field, ranks = listed & ~np.isin(np.arange(columns), barred), np.zeros(columns, np.int32)
    ranks[field] = rank_lowest_first(totals[field])
    scores = np.where(listed, tournament.test_set.ranked_by.public_score(totals), np.nan)
    answered = (rows * listed).astype(np.int32)
    return scoring.Scores("standard", scores, ranks, answered, listed & ~field, totals, "cpu", {}, None)


def _standard_alone(fields: dict[str, Any], scores: "scoring.Scores", because: str) -> Scored:
    return Scored(
        fields=fields,
        answered=scores.answered.astype(INTEGERS).tobytes(),
        rankings=[ranking_fields("standard", scores)],
        refusals=dict.fromkeys(scoring.registry.mechanisms().keys() - {"standard"}, because),
        device="cpu",
    )


def _behind_a_sibling(tournament: Tournament, losses: dict[int, int]) -> list[int]:
    """The numbers of the entries that another of their owner's has beaten, and so are unranked.

    The public score decides, because it is a secret which entry holds the final.
    """
    owned = defaultdict(list)
    spares = tournament.entrants.filter(spare_of__isnull=False)
    for number, main in spares.values_list("number", "spare_of"):
        owned[main or number].append(number)
    behind: list[int] = []
    for main, others in owned.items():
        scored = [each for each in (main, *others) if each in losses]
        behind += sorted(scored, key=losses.__getitem__)[1:]
    return sorted(behind)
