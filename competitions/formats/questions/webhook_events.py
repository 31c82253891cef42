"""What webhooks hear of questions."""

from collections.abc import Iterator, Sequence

from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from competitions.models import Question, Tournament, Webhook
from competitions.models.questions import has_opened
from competitions.notifications.webhooks.events import Data, Event, Quote, link

IN_ONE_MESSAGE = 5  # questions named in a chat; Discord takes 2,000 characters


class QuestionEvent(Event):
    format = Tournament.Format.QUESTIONS
    happened: tuple[str, str]  # to one question, and to several

    def subject(self, data: Data) -> object:
        return data["number"]

    def sentences(self, latest: Sequence[Data], quote: Quote) -> list[str]:
        one, several = self.happened
        news = f"{len(latest):,} questions have {several}" if len(latest) > 1 else f"a question has {one}"
        return [news, *(f"• {self.line(each, quote)}" for each in latest[:IN_ONE_MESSAGE])]

    def line(self, data: Data, quote: Quote) -> str:
        return quote(data["title"])


class QuestionOpened(QuestionEvent):
    name, label, order = "question.opened", "A question opens", 10
    happened = "opened", "opened"

    def behind(self) -> Q:
        return Q(Exists(_newly_opened().filter(tournament=OuterRef("tournament"))))

    def news_for_all(self, tournament: Tournament) -> Iterator[Data]:
        opened = list(tournament.questions.defer("description") & _newly_opened())
        Question.objects.filter(pk__in=[question.pk for question in opened]).update(announced=True)
        for question in opened:
            closes_at = question.closes_at.isoformat() if question.closes_at else None
            yield _question(question) | {"kind": question.kind, "closes_at": closes_at}


class QuestionResolved(QuestionEvent):
    name, label, order = "question.resolved", "A public question resolves, or that is undone", 30
    happened = "resolved", "resolved"
    progress_fields = ("last_revision", "last_resolution")

    def behind(self) -> Q:
        return Q(tournament__public_revision__gt=F("last_revision"))

    def news(self, webhook: Webhook) -> Iterator[Data]:
        webhook.last_revision = webhook.tournament.public_revision
        resolved = webhook.tournament.questions.filter(private=False, resolution__gt=webhook.last_resolution)
        for question in resolved.select_related("resolution").defer("description").order_by("resolution"):
            assert question.resolution
            webhook.last_resolution, ending = question.resolution.pk, question.resolution
            yield _question(question) | {"outcome": ending.outcome or None, "annulled": ending.annulled}

    def line(self, data: Data, quote: Quote) -> str:
        return f"{quote(data['title'])} → {quote(data['outcome'] or 'annulled')}"


class QuestionUnresolved(QuestionEvent):
    name, comes_with, order = "question.unresolved", QuestionResolved.name, 20
    happened = "had its resolution undone", "had their resolutions undone"
    progress_fields = ("undone",)

    def news(self, webhook: Webhook) -> Iterator[Data]:
        undone = _undone(webhook.tournament)
        yield from (_question(question) for pk, question in undone.items() if pk not in webhook.undone)
        webhook.undone = list(undone)


def _newly_opened() -> QuerySet[Question]:
    return Question.objects.filter(has_opened(timezone.now()), announced=False)


def _undone(tournament: Tournament) -> dict[int, Question]:
    """Questions whose ending entrants saw and a host took back, by the id of that resolution."""
    questions = tournament.questions.filter(private=False, revealed=True, resolution=None)
    undone = questions.annotate(last=Max("resolutions")).filter(last__isnull=False).defer("description")
    return {question.last: question for question in undone.order_by("last")}


def _question(question: Question) -> Data:
    return {
        "url": link("question", question.tournament.slug, question.number),
        "number": question.number,
        "key": question.key,
        "title": question.title,
    }
