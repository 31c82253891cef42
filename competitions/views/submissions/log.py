"""The hosts' log of all submissions."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_safe

from ...formats.submissions.scores import score_texts
from ...formats.submissions.submission_log import (
    log_download,
    log_lines,
    logged_submissions,
    submission_download,
)
from ...people.access import Access
from ..guards import host_page
from ..responses import paged, searched, show


@require_safe
@host_page
def submission_log(request: HttpRequest, access: Access) -> HttpResponse:
    tournament, search = access.tournament, searched(request)
    page = paged(request, logged_submissions(tournament, search))
    lines, metric = log_lines(tournament, page), tournament.test_set.ranked_by
    texts = score_texts(metric, {line["public_score"] for line in lines} - {None})
    shown = [line | {"score": texts.get(line["public_score"])} for line in lines]
    return show(request, access, "submissions/console/log", page=page, lines=shown, search=search)


@require_safe
@host_page
def log_csv(request: HttpRequest, access: Access) -> HttpResponseBase:
    return log_download(access.tournament, host=request.user)


@require_safe
@host_page
def download(request: HttpRequest, access: Access, entrant: int, number: int) -> HttpResponseBase:
    return submission_download(access.tournament, entrant, number, host=request.user)
