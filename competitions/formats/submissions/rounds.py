"""Targets that the hosts release in rounds. From the first, the public board scores the finals on them."""

from dataclasses import dataclass
from datetime import datetime

from django.http import Http404, StreamingHttpResponse

from competitions.core.errors import Conflict
from competitions.core.http import public_csv_download
from competitions.jobs.runs import queue_scoring
from competitions.models import Tournament, User
from competitions.people.host_actions import host_action
from competitions.tournaments.amendments import record_amendment

from .deadline import open_private_board
from .solution_changes import differ
from .solutions import has_solution, load_solution, solution_of
from .waiting import any_is_waiting

RELEASED = "released_targets"  # in an amendment: how many so far


@dataclass(frozen=True)
class Round:
    """What the next release would give out, for hosts alone."""

    new: int = 0  # private targets
    corrected: int = 0  # since the last release

    def __bool__(self) -> bool:
        return bool(self.new or self.corrected)


def released_count(tournament: Tournament) -> int:
    released = tournament.test_set.released_id
    return len(load_solution(released).scored.rows["private"]) if released else 0


def first_released_at(tournament: Tournament) -> datetime | None:
    if not tournament.test_set.released_id:
        return None
    return tournament.amendments.filter(changes__has_key=RELEASED).values_list("at", flat=True).last()


def next_round(tournament: Tournament) -> Round:
    test_set = tournament.test_set
    if not (test_set.targets_in_rounds and tournament.is_past_deadline and has_solution(tournament)):
        return Round()
    solution = solution_of(tournament)
    new = len(solution.scored.rows["private"]) - released_count(tournament)
    if not test_set.released_id:
        return Round(new)
    return Round(new, int(differ(load_solution(test_set.released_id), solution).sum()) - new)


def release_round(tournament: Tournament, *, host: User) -> None:
    """Give out every private target that the solution has now, for good. It opens the private board too."""
    with host_action(tournament, by=host, action="release targets") as entry:
        if not tournament.test_set.targets_in_rounds:
            raise Conflict("no_rounds", "This tournament's rules keep the private targets until the result.")
        if not tournament.test_set.deadline_passed:
            raise Conflict("deadline_ahead", "Targets can be released only after the deadline.")
        if any_is_waiting(tournament):
            message = "Submissions that arrived in time are still being read. Try again in a minute."
            raise Conflict("submissions_waiting", message)
        if not (due := next_round(tournament)):
            raise Conflict("no_change", "There is nothing new to release. Upload this round's targets first.")
        open_private_board(tournament, host=host)
        before, test_set = released_count(tournament), tournament.test_set
        test_set.released_id = test_set.solution_id
        test_set.save(update_fields=["released"])
        entry.details = {"released": due.new, "corrected": due.corrected}
        told = {RELEASED: [before, before + due.new], "corrected_in_this_round": [0, due.corrected]}
        record_amendment(tournament, None, {name: pair for name, pair in told.items() if pair[0] != pair[1]})
        queue_scoring(tournament, public=True)


def released_download(tournament: Tournament) -> StreamingHttpResponse:
    if not tournament.test_set.released_id:
        raise Http404("No targets have been released.")
    solution = load_solution(tournament.test_set.released_id)
    private = solution.scored.rows["private"].tolist()
    rows = ([solution.scored.ids[row], solution.scored_target_text(row)] for row in private)
    return public_csv_download("released_targets.csv", [solution.headings[0], "target"], rows, len(private))
