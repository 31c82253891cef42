"""The step that a live round is at, as entrants may know it."""

from dataclasses import dataclass
from enum import StrEnum
from zlib import crc32

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet
from django.utils import timezone

from ..formats.questions.status import UNOPENED, SeenQuestion, Status, see
from ..models import LiveRound, Question, Resolution, Tournament
from ..models.questions import has_opened, looks_open
from ..people.access import Access

LONGEST_TIMER = 600  # seconds

Showing = LiveRound.Showing


class Step(StrEnum):
    LOBBY = "lobby"
    OPEN = "open"
    CLOSED = "closed"
    OUTCOME = "outcome"
    BOARD = "board"
    END = "end"
    PODIUM = "podium"


@dataclass(frozen=True)
class Position:
    round: LiveRound
    step: Step
    seen: SeenQuestion | None = None
    loose_ends: int = 0  # a checksum of the questions that the end warns of

    @property
    def question(self) -> Question | None:
        return self.seen.question if self.seen else None

    @property
    def resolution(self) -> Resolution | None:
        return self.seen.resolution if self.seen else None

    @property
    def key(self) -> str:
        """What a presenter was looking at. An action names it, so that it cannot apply to a later step."""
        parts = [self.step, self.question and self.question.number, self.resolution and self.resolution.pk]
        return "-".join(str(part) for part in [*parts, self.loose_ends] if part)

    @property
    def seconds_left(self) -> float | None:
        """Until the open question closes, if that is soon enough to count down to."""
        if not (self.step == Step.OPEN and self.question and self.question.closes_at):
            return None
        left = (self.question.closes_at - timezone.now()).total_seconds()
        return round(max(left, 0), 2) if left <= LONGEST_TIMER else None


def audience(tournament: Tournament) -> Access:
    """Everything on the big screen is read as a visitor would, although a host is signed in to it."""
    return Access(tournament, AnonymousUser())


def position_of(tournament: Tournament) -> Position:
    stored = LiveRound.objects.select_related("question__resolution").filter(tournament=tournament).first()
    round = stored or LiveRound(tournament=tournament)
    if tournament.sealed_at:
        return Position(round, Step.PODIUM if tournament.published_at else Step.END)
    if round.showing == Showing.END:
        return Position(round, Step.END, loose_ends=_loose_ends(tournament))
    seen = see(audience(tournament), round.question) if round.question else None
    if seen is None or seen.status in UNOPENED:  # the console can delete it, or make it a draft again
        return Position(round, Step.LOBBY)
    seen.question.tournament = tournament
    if round.showing == Showing.BOARD:
        return Position(round, Step.BOARD, seen)
    steps = {Status.OPEN: Step.OPEN, Status.CLOSED: Step.CLOSED}
    return Position(round, steps.get(seen.status, Step.OUTCOME), seen)


def questions_to_come(tournament: Tournament) -> QuerySet[Question]:
    """The drafts and the open questions. Presenting closes a question, so none comes twice."""
    return tournament.questions.filter(Q(draft=True) | looks_open(timezone.now()))


def skipped_questions(tournament: Tournament) -> QuerySet[Question]:
    """The public questions that have opened and have no outcome."""
    return tournament.questions.filter(has_opened(timezone.now()), private=False, resolution=None)


def scheduled_questions(tournament: Tournament) -> QuerySet[Question]:
    """Those that will open by themselves. A presenter never reaches them, and “Finish” leaves them out."""
    return tournament.questions.filter(draft=False, opens_at__gt=timezone.now())


def _loose_ends(tournament: Tournament) -> int:
    """It changes with what “Finish” might annul or leave out, but not with a private outcome."""
    unended = tournament.questions.filter(Q(private=True) | Q(resolution=None), draft=False)
    groups = unended, scheduled_questions(tournament)
    numbers = [",".join(map(str, each.values_list("number", flat=True))) for each in groups]
    return crc32(" ".join(numbers).strip().encode())
