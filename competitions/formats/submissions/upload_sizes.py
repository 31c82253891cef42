"""Who may send a file beyond the usual limit, and how large. The web server asks before it stores one."""

from competitions.core import limits
from competitions.models import Tournament
from competitions.people.access import Access

from .files.sizes import submission_bytes
from .solutions import has_solution, solution_of

# By their names among the URLs.
SOLUTION_ROUTES = {"solution", "api_solution"}
SUBMISSION_ROUTES = {"submit", "api_submissions"}
BASELINE_ROUTES = {"baselines", "api_baselines"}
LARGE_ROUTES = SOLUTION_ROUTES | SUBMISSION_ROUTES | BASELINE_ROUTES


def most_file_bytes(route: str, access: Access) -> int:
    """The largest file that this person may send to this route."""
    if access.tournament.format != Tournament.Format.TEST_SET:
        return limits.UPLOAD_BYTES
    if route in SOLUTION_ROUTES and access.is_host:
        return limits.TEST_SET_FILE_BYTES
    if (route in SUBMISSION_ROUTES and access.can_forecast) or (route in BASELINE_ROUTES and access.is_host):
        return most_submission_bytes(access.tournament)
    return limits.UPLOAD_BYTES


def most_submission_bytes(tournament: Tournament) -> int:
    return submission_bytes(solution_of(tournament)) if has_solution(tournament) else limits.UPLOAD_BYTES
