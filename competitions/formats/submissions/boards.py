"""A test set's boards. The public one has each entrant's best score, and the private one scores finals."""

from collections import defaultdict

import numpy as np
from django.db.models import Min
from numpy.typing import NDArray

import scoring
from competitions.boards.scored import Scored, board_fields, ranking_fields, score_sheet
from competitions.boards.sheets import entrant_columns
from competitions.models import Run, Scope, Submission, Tournament
from competitions.models.boards import INTEGERS
from scoring.grid import MISSED
from scoring.results import Terms
from scoring.scores import rank_lowest_first
from scoring.sheet import Sheet
from scoring.solution import public_score

from .finals import gather_finals
from .solutions import has_solution, solution_of

STANDARD_ALONE = "A test set's public rows are scored by the standard rule alone."


def score_board(tournament: Tournament, scope: str, terms: Terms, run: Run) -> Scored:
    if scope == Scope.PUBLIC and has_solution(tournament):
        return _best_public_scores(tournament, terms)
    fields = board_fields(terms)
    if terms.solution:
        rows = len(terms.solution.rows[terms.rules.scope])
        fields |= {"solution_id": tournament.test_set.solution_id, "row_count": rows}
    sheet = sheet_of_finals(tournament, terms, entrant_columns(tournament))
    return score_sheet(sheet, fields, run, explained=False)


def sheet_of_finals(tournament: Tournament, terms: Terms, entrants: NDArray[np.int64]) -> Sheet:
    if terms.solution is None:  # before the deadline, so the sheet has no rows
        return terms.sheet(lambda question: np.empty(0, np.int32), entrants)
    cells = terms.solution.cells_of(terms.rules.scope)
    return terms.sheet_of_finals(gather_finals(tournament, entrants, cells), entrants)


def _best_public_scores(tournament: Tournament, terms: Terms) -> Scored:
    """The public board, of each entrant's best score. It needs no sheet: each was scored as it arrived."""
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
        fields=board_fields(terms, row_count=rows, barred=barred),
        answered=answered.astype(INTEGERS).tobytes(),
        rankings=[ranking_fields("standard", result)],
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
