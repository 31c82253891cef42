"""Working out and checking how questions end, from what a host gave, before any of it is stored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize
from django.utils import timezone

from competitions.core import limits
from competitions.core.errors import Conflict, Invalid, Refusal, Unconfirmed
from competitions.core.times import TICK
from competitions.models import Question, Resolution, Tournament
from scoring.kinds.text import BadValue

from .cutoffs import count_each_cut_off, earlier_known_times, last_forecast_times
from .files.outcomes import HOSTS_ONLY, NOW, KnownAt, OutcomeRow
from .status import UNOPENED, forecasting_status, stays_open

ASK_WHO_KNOWS = (
    "This private question is still open, so say who knows its outcome. Give known_at as hosts_only, and "
    "forecasts count until the close. Or give now or a time, and later forecasts do not count."
)


@dataclass
class Ending:
    question: Question
    line: int
    outcome: str  # empty if it is annulled
    source: str
    known_at: datetime | None  # None while only hosts know
    backdated: bool  # the host gave a new time for it
    replaces: str
    cut_off: int = 0  # forecasts that do not count

    def doubts(self) -> Iterator[tuple[str, str]]:
        """(code, what would happen), for whatever may be a slip."""
        question = self.question
        if self.backdated and self.cut_off:
            count = f"{self.cut_off:,} forecast{pluralize(self.cut_off)}"
            earlier = "An entrant's earlier forecast stands instead, if they made one."
            yield "cuts_off_forecasts", f"That moment cuts off {count}. {earlier}"
        if self.outcome not in ("", self.replaces) and question.shape.clips(self.outcome):
            outside = f"{self.outcome} is outside the range of {question.shape.summary}"
            yield (
                "outside_range",
                f"{outside}, so it will count as the nearer end.",
            )


def plan_endings(tournament: Tournament, rows: Sequence[OutcomeRow]) -> list[Ending]:
    """An `Ending` for each row that changes something, found in a fixed number of queries."""
    named = tournament.questions.filter(key__in=[row.key for row in rows]).select_related("resolution")
    by_key, now = {question.key: question for question in named}, timezone.now()
    earlier = earlier_known_times(named)
    # Once a question has closed, the close is its cutoff and its forecasts need no look.
    latest = last_forecast_times([each for each in named if each.pk in earlier or not _close_bounds(each)])
    endings, refusals = [], []
    for row in _without_untouched(named, rows):
        try:
            question = _opened(by_key.get(row.key), now)
            endings.append(_ending(question, row, now, earlier.get(question.pk), latest.get(question.pk)))
        except Refusal as refusal:
            refusals.append(refusal.about(row.key, row.line) if row.line or len(rows) > 1 else refusal)
    if refusals:
        raise Refusal.together(refusals)
    changes = [ending for ending in endings if ending]
    moments = {each.question.pk: each.known_at for each in changes if each.outcome and each.known_at}
    cut_off = count_each_cut_off({pk: moment for pk, moment in moments.items() if moment < now})
    for ending in changes:
        ending.cut_off = cut_off.get(ending.question.pk, 0)
    return changes


def require_no_doubts(endings: Sequence[Ending]) -> None:
    doubts = [
        Unconfirmed(code, message).about(ending.question.key, ending.line)
        for ending in endings
        for code, message in ending.doubts()
    ]
    if doubts:
        message = f"{doubts[0].message} Confirm this to go ahead."
        raise Unconfirmed("needs_confirmation", message, faults=Refusal.together(doubts).faults)


def _without_untouched(questions: QuerySet[Question], rows: Sequence[OutcomeRow]) -> list[OutcomeRow]:
    """Leave out rows that are still as they were exported, so that an old file undoes no later change."""
    if not any(row.resolved_at for row in rows):
        return list(rows)
    exported = {
        (each.question.key, each.outcome, known_at, resolved_at)
        for each in Resolution.objects.filter(question__in=questions).select_related("question")
        for known_at in _as_exported(each.known_at, each.cutoff)
        for resolved_at in _as_exported(each.resolved_at, each.known_at)
    }
    return [
        row
        for row in rows
        if row.source or (row.key, row.outcome or "", row.known_at, row.resolved_at) not in exported
    ]


def _as_exported(*moments: datetime) -> set[datetime]:
    """The moments with and without their fraction of a second, which a spreadsheet may drop."""
    return {*moments, *(moment.replace(microsecond=0) for moment in moments)}


def _opened(question: Question | None, now: datetime) -> Question:
    if question is None:
        raise Invalid("unknown_question", "This tournament has no such question.")
    if forecasting_status(question, question.tournament, now) in UNOPENED:
        raise Conflict("not_opened", "This question has not opened yet.")
    return question


def _ending(
    question: Question, row: OutcomeRow, now: datetime, earlier: datetime | None, latest: datetime | None
) -> Ending | None:
    current, outcome, given = question.resolution, _outcome(question, row), _newly_given(question, row)
    old_outcome, old_source = (
        (current.outcome, current.source)
        if current
        else (question.hosts_only_outcome, question.hosts_only_source)
    )
    same_outcome = outcome == old_outcome and bool(current or outcome)
    source = row.source if row.source is not None else old_source if same_outcome else ""
    known_at = _known_at(question, given, now, earlier, latest) if outcome else earlier or now
    if same_outcome and source == old_source:
        same_moment = current and (given is None or not outcome or known_at == current.known_at)
        if same_moment or not (current or known_at):
            return None
    source = source or ("" if outcome else "Annulled in a file.")
    return Ending(question, row.line, outcome, source, known_at, isinstance(given, datetime), old_outcome)


def _outcome(question: Question, row: OutcomeRow) -> str:
    if len(row.source or "") > limits.NOTE_LENGTH:
        raise Invalid("too_long", f"Use at most {limits.NOTE_LENGTH:,} characters.", item="reason")
    if row.outcome and row.outcome == question.hosts_only_outcome:
        return row.outcome
    try:
        return "" if row.annulled else question.shape.read_outcome(row.outcome or "")
    except BadValue as error:
        raise Invalid("bad_outcome", str(error), item="outcome") from None


def _newly_given(question: Question, row: OutcomeRow) -> KnownAt:
    """The row's `known_at`, or None if it only repeats the current resolution's, as an exported row does."""
    current = question.resolution
    repeats = (
        current and not current.annulled and row.known_at in _as_exported(current.known_at, current.cutoff)
    )
    return None if repeats else row.known_at


def _close_bounds(question: Question) -> bool:
    """Whether its close has passed. Under checkpoints, an import can stop a question ahead of its close."""
    is_ahead = question.closes_at is not None and question.closes_at > timezone.now()
    return question.close_passed and not (is_ahead and question.tournament.checkpoints > 1)


def _known_at(
    question: Question, given: KnownAt, now: datetime, earlier: datetime | None, latest: datetime | None
) -> datetime | None:
    """When the outcome counts as known, or None while only hosts know it.

    `earlier` is when the question's last outcome was known, and `latest` is when its last forecast was made.
    """
    if isinstance(given, datetime):
        if given > now:
            raise Invalid(
                "in_the_future", "The outcome cannot have become known in the future.", item="known_at"
            )
        return given
    # The clock may have stepped back, or another server's run ahead, and what it accepted must still count.
    moments = [now, latest and latest + TICK, question.closes_at if _close_bounds(question) else None]
    just_now = max(filter(None, moments))
    if given == HOSTS_ONLY and not question.private:
        raise Invalid("not_private", "Entrants see a public question's outcome at once.", item="known_at")
    if given == HOSTS_ONLY or (given is None and question.hosts_only_outcome):
        return None if stays_open(question) else just_now
    if given == NOW:
        return just_now
    withdrawn = question.resolution is None or question.resolution.annulled
    if withdrawn and stays_open(question):
        raise Invalid("known_at_required", ASK_WHO_KNOWS, item="known_at")
    # An outcome was withdrawn and forecasts came after its moment: only the host knows whether they count.
    still_taken = not question.revealed and question.tournament.sealed_at is None
    if withdrawn and still_taken and earlier and latest and latest >= earlier:
        message = (
            f"Say when the outcome became known. You gave {timezone.localtime(earlier):%Y-%m-%d %H:%M %Z} "
            "before, and there are forecasts from after that."
        )
        raise Invalid("known_at_required", message, item="known_at")
    return earlier or just_now
