"""The hosts' log of all submissions, and their downloads.

It has no private score, so reading it does not open the private board.
"""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, StreamingHttpResponse

from competitions.core.http import csv_download
from competitions.core.search import searchable
from competitions.models import AuditEntry, Submission, Tournament, User
from competitions.people.host_actions import log_export

from .baselines import baseline_with_id
from .files.stored import stored_table
from .finals import final_ids
from .scores import cells_of
from .solutions import solution_of

COLUMNS = (
    "entrant",
    "forecaster",
    "number",
    "made_at",
    "public_score",
    "final",
    "late",
    "file_name",
    "description",
)


def logged_submissions(tournament: Tournament, search: str = "") -> QuerySet[Submission]:
    """Newest first, without their predictions. A search is of the entrants' names."""
    entrants = tournament.entrants.filter(folded_name__contains=searchable(search), merged_into=None)
    made = Submission.with_late.filter(entrant__in=entrants).select_related("entrant")
    return made.defer("data").order_by("-made_at", "-id")


def log_lines(tournament: Tournament, listed: Iterable[Submission]) -> list[dict[str, Any]]:
    """Each submission, by the names in `COLUMNS`."""
    finals = {pk for ids in final_ids(tournament).values() for pk in ids}
    return [
        {
            "entrant": each.entrant.number,
            "forecaster": each.entrant.name,
            "number": each.number,
            "made_at": each.made_at,
            "public_score": tournament.test_set.public_score(each.loss),
            "final": each.pk in finals,
            "late": each.late,
            "file_name": each.file_name,
            "description": each.description,
        }
        for each in listed
    ]


def log_download(tournament: Tournament, *, host: User) -> StreamingHttpResponse:
    log_export(tournament, "submissions", host=host)
    lines = log_lines(tournament, logged_submissions(tournament).iterator())
    rows = ([line[name] for name in COLUMNS] for line in lines)
    return csv_download(f"{tournament.slug}-submissions.csv", COLUMNS, rows)


def submission_download(
    tournament: Tournament, entrant: int, number: int, *, host: User
) -> StreamingHttpResponse:
    found = Submission.with_late.filter(
        entrant__tournament=tournament, entrant__number=entrant, number=number
    )
    if (data := found.values_list("data", flat=True).first()) is None:
        raise Http404("No such submission.")
    AuditEntry.objects.create(
        tournament=tournament,
        host=host,
        action="download submission",
        subject=f"entrant {entrant}",
        details={"submission": number},
    )
    return _download(tournament, f"entrant-{entrant}-submission-{number}", data)


def baseline_download(tournament: Tournament, baseline_id: int, *, host: User) -> StreamingHttpResponse:
    baseline = baseline_with_id(tournament, baseline_id)
    AuditEntry.objects.create(
        tournament=tournament, host=host, action="download baseline", subject=baseline.name
    )
    return _download(tournament, f"baseline-{baseline.pk}", baseline.data)


def _download(tournament: Tournament, name: str, data: bytes | memoryview) -> StreamingHttpResponse:
    solution = solution_of(tournament)
    return csv_download(
        f"{tournament.slug}-{name}.csv", *stored_table(solution, cells_of(data, solution.scored))
    )
