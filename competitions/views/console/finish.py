"""“Finish”: its confirmation, and then its progress, on one page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from ...models import Run
from ...people.access import Access
from ...publishing.checklist import Checklist
from ...publishing.finish import plan_finish, request_finish
from ...publishing.progress import Progress
from ..guards import host_page, refusals_as_messages
from ..responses import show
from ..results import reload_if_changed
from .stale import fingerprint, unless_stale


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def finish(request: HttpRequest, access: Access) -> HttpResponse:
    tournament, progress = access.tournament, Progress(access.tournament)
    # Runs are read before the rest, so that one which ends meanwhile still reloads the page.
    run = progress.runs.get(Run.Kind.FINISH)
    tournament.refresh_from_db()
    if "HX-Request" in request.headers:
        return reload_if_changed(request, progress.host_state_key)
    asked = run is not None and (run.unfinished or tournament.stage == tournament.Stage.PUBLISHED)

    def notes_now() -> str:
        return fingerprint(plan_finish(tournament).notes)

    if request.method == "POST":
        if not asked:
            as_shown = unless_stale(request, tournament, notes_now, "what is left to end")
            with refusals_as_messages(request), as_shown:
                request_finish(tournament, host=request.user)
        return redirect(request.path)
    plan = plan_finish(tournament)
    return show(
        request,
        access,
        "console/finish",
        run=run,
        state_key=progress.host_state_key,
        plan=plan,
        was=fingerprint(plan.notes),
        checklist=Checklist(tournament),
    )
