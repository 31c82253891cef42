from django.db.models import F, Window
from django.db.models.functions import RowNumber
from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.http import require_safe

from scoring.cutoffs import counts

from ...core.errors import Forbidden
from ...formats.questions.forecasts.standing import latest_forecasts
from ...formats.questions.status import UNOPENED, SeenQuestion, Status, see, visible_questions
from ...models import Forecast
from ...people.access import Access
from ...people.entrants import own_entries
from ..guards import sign_in, tournament_page
from ..responses import paged, show

QUESTIONS_A_PAGE = 20
COMMENTS_SHOWN = 3  # the latest on each question, since one can run to many pages


@require_safe
@tournament_page
def forecasts(request: HttpRequest, access: Access, entrant: int) -> HttpResponseBase:
    """What one of the reader's own entries has sent, with the open questions first."""
    if not request.user.is_authenticated:
        return sign_in(request)
    entry = own_entries(request.user).filter(tournament=access.tournament, number=entrant).first()
    if entry is None:
        raise Forbidden("forbidden", "Only its owner can read an entry's forecasts here.")
    every = (see(access, each) for each in visible_questions(access).defer("description"))
    opened = [seen for seen in every if seen.status not in UNOPENED]
    page = paged(request, sorted(opened, key=lambda seen: seen.status != Status.OPEN), QUESTIONS_A_PAGE)
    questions = [seen.question for seen in page]
    latest = latest_forecasts(entry, questions)
    comments = entry.private_comments.filter(question__in=questions).alias(
        age=Window(RowNumber(), partition_by="question", order_by=F("id").desc())
    )
    shown, rows = list(comments.filter(age__lte=COMMENTS_SHOWN).order_by("-id")), []
    for seen in page:
        forecast = latest.get(seen.question.pk)
        is_late = forecast and _came_too_late(forecast, seen, access.tournament.checkpoints)
        rows.append(
            (seen, forecast, is_late, [each for each in shown if each.question_id == seen.question.pk])
        )
    return show(request, access, "questions/entry_forecasts", entrant=entry, page=page, rows=rows)


def _came_too_late(forecast: Forecast, seen: SeenQuestion, checkpoints: int) -> bool:
    if seen.resolution is None or seen.resolution.annulled:
        return False
    moments = seen.question.schedule(checkpoints).live(seen.resolution.cutoff)
    return not any(counts(forecast.made_at, moment) for moment in moments)
