"""A test set's columns of the gradebook. A person and their bots count as one."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.db.models import Min

from competitions.boards.listing import ScoredBaseline
from competitions.boards.roster import deciding_board
from competitions.models import Entrant, Submission, Tournament
from competitions.people.access import Access
from competitions.people.bots import OWNER

from ..base import GradeColumns
from .baselines import baselines_of, baselines_on
from .private_scores import private_score_of
from .rounds import first_released_at


def grade_columns(access: Access) -> GradeColumns:
    """Whatever rests on private targets is blank until this host has a private board that is up to date."""
    tournament, board = access.tournament, deciding_board(access)
    published = first_released_at(tournament) or tournament.published_at
    metric, late = tournament.test_set.ranked_by, _graded_late(tournament, published)
    scored = Submission.objects.filter(entrant__tournament=tournament).exclude(public_loss=None)
    best = scored.values_list(OWNER).annotate(best=Min(Submission.LOSS))
    public = {owner: metric.public_score(loss) for owner, loss in best}
    standard = board.rankings["standard"] if board else None
    private = dict(zip(standard.order.tolist(), standard.scores.tolist(), strict=True)) if standard else {}
    bars = {each.name: each for each in baselines_on(tournament, board)} if board else {}

    def of_late(cell: Callable[[Submission], Any]) -> Callable[[Entrant], Any]:
        return lambda entrant: cell(late[entrant.main_number]) if entrant.main_number in late else None

    def beat(bar: ScoredBaseline | None) -> Callable[[Entrant], Any]:
        return lambda entrant: bar and entrant.number in private and bar.is_beaten_by(private[entrant.number])

    return {
        "public_score": lambda entrant: public.get(entrant.main_number),
        "private_score": lambda entrant: private.get(entrant.number),
        "late_public_score": of_late(lambda each: tournament.test_set.public_score(each.loss)),
        "late_private_score": of_late(lambda each: private_score_of(tournament, each, board)),
        "late_sent_at": of_late(lambda each: each.made_at),
        "late_after_publication": of_late(lambda each: _is_after(published, each)),
    } | {
        f"beat {each.name}": beat(bars.get(each.name))
        for each in baselines_of(tournament)
        if not each.after_deadline
    }


def _graded_late(tournament: Tournament, published: datetime | None) -> dict[int, Submission]:
    """Each owner's late submission with the best public score, and the latest of equals, as for a final.

    One that could have been copied from the published targets gives way to any that could not.
    """
    late = Submission.with_late.filter(entrant__tournament=tournament, late=True).defer("data")
    best_last = list(late.annotate(owner=OWNER).order_by(Submission.LOSS.desc(), "made_at"))
    if not tournament.test_set.secret_targets:
        best_last.sort(key=lambda each: not _is_after(published, each))
    return {each.owner: each for each in best_last}


def _is_after(moment: datetime | None, submission: Submission) -> bool:
    return moment is not None and submission.made_at >= moment
