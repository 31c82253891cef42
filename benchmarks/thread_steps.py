"""Long threads, inside a scratch site."""

from datetime import timedelta

from django.utils import timezone

from competitions.formats.questions.resolutions import resolve_question
from competitions.models import Comment, Reasoning

from .page_costs import print_beside_a_board
from .seeding import account, fill
from .simulated import SLUG, Plan

COMMENTS, WRITERS = 5_000, 500
TEXT = "I moved **up** after reading [the report](https://example.org/report). " * 2 + "\n\nWhat did I miss?"
PAGES = range(330, 0, -11)  # a different one each time


def comments() -> None:
    """The tournament's thread, in which one comment in five is a reply."""
    _time_thread("discussion/", on_a_question=False, firsts=4_000)


def replies() -> None:
    """A resolved question's page, which has every writer's reasoning too."""
    _time_thread("questions/1/", on_a_question=True, firsts=100)


def _time_thread(path: str, *, on_a_question: bool, firsts: int) -> None:
    host, reader, now = account("host", is_superuser=True), account("reader"), timezone.now()
    tournament = fill(SLUG, Plan(questions=10, entrants=WRITERS), host, [reader])
    question, writers = tournament.questions.get(number=1), list(tournament.entrants.all())
    Reasoning.objects.bulk_create(
        Reasoning(forecast=forecast, question=question, text=TEXT) for forecast in question.forecasts.all()
    )
    resolve_question(question, host=host, outcome="yes", known_at=now, confirmed=True)

    def comment(at: int, parent: Comment | None = None) -> Comment:
        return Comment(
            tournament=tournament,
            question=question if on_a_question else None,
            parent=parent,
            entrant=writers[at % WRITERS],
            review=Comment.Review.APPROVED,
            made_at=now - timedelta(minutes=COMMENTS - at),
            text=f"{TEXT} {at}",
        )

    made = Comment.objects.bulk_create(comment(at) for at in range(firsts))
    Comment.objects.bulk_create(
        comment(at, made[0 if on_a_question else at * 7 % firsts]) for at in range(firsts, COMMENTS)
    )
    print_beside_a_board(reader, [f"/t/{SLUG}/{path}?page={page}" for page in PAGES])
