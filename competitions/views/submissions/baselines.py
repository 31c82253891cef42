"""The console's page of baselines."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from ...formats.submissions.baselines import (
    add_baseline,
    baselines_of,
    delete_baseline,
    is_fixed,
    public_score_of,
)
from ...formats.submissions.scores import score_texts
from ...formats.submissions.submission_log import baseline_download
from ...formats.submissions.upload_sizes import most_submission_bytes
from ...people.access import Access
from ..guards import host_page, posted, refusals_as_messages
from ..responses import show
from .forms import BaselineForm
from .submitting import file_faults_into


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def baselines(request: HttpRequest, access: Access) -> HttpResponse:
    tournament = access.tournament
    form = BaselineForm(posted(request), request.FILES or None, most_bytes=most_submission_bytes(tournament))
    if form.is_valid():
        with file_faults_into(form):
            name, source = form.cleaned_data["name"], form.source()
            added = add_baseline(tournament, name, source, host=request.user, options=form.options())
            messages.success(request, f"The baseline “{added.name}” is added.")
            return redirect(request.path)
    scores = {each: public_score_of(each) for each in baselines_of(tournament)}
    metric = tournament.test_set.ranked_by
    texts = score_texts(metric, (score for score in scores.values() if score is not None))
    listed = [
        (each, None if score is None else texts[score], is_fixed(each)) for each, score in scores.items()
    ]
    return show(request, access, "submissions/console/baselines", form=form, baselines=listed)


@require_safe
@host_page
def download(request: HttpRequest, access: Access, baseline_id: int) -> HttpResponseBase:
    return baseline_download(access.tournament, baseline_id, host=request.user)


@require_POST
@host_page
def delete(request: HttpRequest, access: Access, baseline_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        delete_baseline(access.tournament, baseline_id, host=request.user)
        messages.success(request, "The baseline is deleted.")
    return redirect("competitions:baselines", access.tournament.slug)
