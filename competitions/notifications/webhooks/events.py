"""Finding what is new. Nothing private is read here, so neither an event nor its timing can give it away."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from competitions.boards.reading import LoadedBoard, load_board
from competitions.boards.rows import rows_at
from competitions.core.conf import setting
from competitions.core.locks import lock_row
from competitions.core.outages import failing_alone
from competitions.formats.questions.status import has_opened
from competitions.models import Delivery, Question, Result, Tournament, Webhook
from competitions.publishing.results import results_of
from scoring import registry

TEST = "webhook.test"
UNRESOLVED = "question.unresolved"  # for whoever asked to hear of resolutions
LEADERS = 10
BOARDS_APART = timedelta(minutes=1)  # a test set's board moves with every submission
TOLD = ["last_revision", "last_resolution", "undone", "last_board", "last_result", "next_board_at"]

Event = Webhook.Event
Data = dict[str, Any]


def queue_due_events() -> None:
    """The sweeper's step: one query when nothing is new."""
    own = {"tournament": OuterRef("tournament")}
    behind = Webhook.objects.filter(
        Exists(_newly_opened().filter(**own))
        | Q(tournament__public_revision__gt=F("last_revision"))
        | Exists(Result.objects.filter(**own, version__gt=OuterRef("last_result")))
        | Q(tournament__public_board__revision__gt=F("last_board"), next_board_at__lte=timezone.now()),
        gone=False,
    )
    for tournament in Tournament.objects.filter(pk__in=behind.values("tournament")):
        with failing_alone("Finding webhooks' events", tournament), transaction.atomic():
            lock_row(tournament)
            queue_events(tournament)


def queue_events(tournament: Tournament) -> None:
    """Hold the tournament's row."""
    opened = list(tournament.questions.defer("description") & _newly_opened())
    Question.objects.filter(pk__in=[question.pk for question in opened]).update(announced=True)
    for webhook in tournament.webhooks.filter(gone=False):
        events = [*((Event.OPENED, _opening(each)) for each in opened), *_catch_up(webhook)]
        Delivery.objects.bulk_create(
            Delivery(webhook=webhook, event=event, data=data)
            for event, data in events
            if (Event.RESOLVED if event == UNRESOLVED else event) in webhook.events
        )
        webhook.save(update_fields=TOLD)


def start_from_now(webhook: Webhook) -> None:
    tournament = webhook.tournament
    resolved = _resolved().filter(tournament=tournament)
    webhook.last_resolution = resolved.aggregate(last=Max("resolution"))["last"] or 0
    webhook.last_revision, webhook.undone = tournament.public_revision, list(_undone(tournament))
    webhook.last_board = load_board(tournament.public_board_id).revision if tournament.public_board_id else 0
    webhook.last_result = tournament.results.aggregate(last=Max("version"))["last"] or 0


def link(route: str, *arguments: object) -> str:
    return setting("SITE_URL") + reverse(f"competitions:{route}", args=arguments)


def _catch_up(webhook: Webhook) -> Iterator[tuple[str, Data]]:
    tournament, now = webhook.tournament, timezone.now()
    undone = _undone(tournament)
    yield from ((UNRESOLVED, _question(each)) for pk, each in undone.items() if pk not in webhook.undone)
    webhook.last_revision, webhook.undone = tournament.public_revision, list(undone)
    resolved = tournament.questions.all() & _resolved().filter(resolution__gt=webhook.last_resolution)
    for question in resolved.select_related("resolution").defer("description").order_by("resolution"):
        assert question.resolution
        webhook.last_resolution, ending = question.resolution.pk, question.resolution
        yield (
            Event.RESOLVED,
            _question(question) | {"outcome": ending.outcome or None, "annulled": ending.annulled},
        )
    board = load_board(tournament.public_board_id) if tournament.public_board_id else None
    if board and board.revision > webhook.last_board and webhook.next_board_at <= now:
        webhook.last_board, webhook.next_board_at = board.revision, now + BOARDS_APART
        yield from _board_event(tournament, board)
    for result in results_of(tournament).filter(version__gt=webhook.last_result).reverse():
        webhook.last_result = result.version
        yield (
            Event.RESULT,
            {
                "url": link("result_version", tournament.slug, result.version),
                "version": result.version,
                "places": [
                    {"place": place, "entrant": number, "cents": cents}
                    for place, number, cents in result.places[:LEADERS]
                ],
            },
        )


def _board_event(tournament: Tournament, board: LoadedBoard) -> Iterator[tuple[str, Data]]:
    """None if its mechanism has been uninstalled, which must not hold up the other events."""
    name = board.shown_mechanism(tournament.mechanism)
    if mechanism := registry.mechanisms().get(name):
        ranked = board.rankings[name].ranked
        rows = rows_at(tournament, board, name, range(min(LEADERS, ranked)))
        yield (
            Event.BOARD,
            {
                "url": link("leaderboard", tournament.slug) + "?board=public",
                "mechanism": name,
                "is_lottery": bool(mechanism.lottery),
                "ranked": ranked,
                "leaders": [{"rank": row.rank, "entrant": row.number, "score": row.score} for row in rows],
            },
        )


def _newly_opened() -> QuerySet[Question]:
    return Question.objects.filter(has_opened(timezone.now()), announced=False)


def _resolved() -> QuerySet[Question]:
    return Question.objects.filter(private=False, resolution__isnull=False)


def _undone(tournament: Tournament) -> dict[int, Question]:
    """Questions whose ending entrants saw and a host took back, by the id of that resolution."""
    questions = tournament.questions.filter(private=False, revealed=True, resolution=None)
    undone = questions.annotate(last=Max("resolutions")).filter(last__isnull=False).defer("description")
    return {question.last: question for question in undone.order_by("last")}


def _opening(question: Question) -> Data:
    closes_at = question.closes_at.isoformat() if question.closes_at else None
    return _question(question) | {"kind": question.kind, "closes_at": closes_at}


def _question(question: Question) -> Data:
    return {
        "url": link("question", question.tournament.slug, question.number),
        "number": question.number,
        "key": question.key,
        "title": question.title,
    }
