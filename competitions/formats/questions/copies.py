"""Copying a tournament's questions into a new one, with their times moved as far as the deadline is."""

from collections import defaultdict
from datetime import UTC, timedelta
from zoneinfo import ZoneInfo

from django.db.models import Max
from django.utils import timezone

from competitions.core.errors import Refusal
from competitions.models import Question, Tournament

from .writing import can_score, check_schedule, new_question, store_questions

NAMED = 3
LEFT_OUT = "Left out, because the mechanism cannot score a single number"
MADE_DRAFTS = "Kept as drafts, because they would open before the originals do, or their times no longer fit"
LOST_CLOSES = "Left with no close of their own, because it would already have passed"


def copy_questions(old: Tournament, new: Tournament, as_drafts: bool) -> int:
    old_end = old.closes_at or old.questions.aggregate(last=Max("closes_at"))["last"]
    # Python adds and subtracts times of one zone by the clock, so 23:59 stays 23:59 across daylight saving.
    zone, new_end = ZoneInfo(old.timezone), new.closes_at
    shift = new_end.astimezone(zone) - old_end.astimezone(zone) if old_end and new_end else timedelta()
    scorable = (question for question in old.questions.all() if can_score(new, question.kind))
    questions = [_copy(question, new, shift, as_drafts) for question in scorable]
    if questions:
        store_questions(new, questions)
    return len(questions)


def copy_notes(old: Tournament, new: Tournament, as_drafts: bool) -> list[str]:
    copies = {question.key: question for question in new.questions.defer("description")}
    titles = defaultdict(list)
    for question in old.questions.defer("description"):
        if (copy := copies.get(question.key)) is None:
            titles[LEFT_OUT].append(question.title)
        elif copy.draft and not (question.draft or as_drafts):
            titles[MADE_DRAFTS].append(question.title)
        elif question.has_own_close and not copy.has_own_close:
            titles[LOST_CLOSES].append(question.title)
    return [
        f"{note}: {', '.join(f'“{title}”' for title in each[:NAMED])}"
        f"{f' and {len(each) - NAMED:,} more' if each[NAMED:] else ''}."
        for note, each in titles.items()
    ]


def _copy(old: Question, tournament: Tournament, shift: timedelta, as_draft: bool) -> Question:
    """Copy a question with its times shifted, dropping any that are past.

    It becomes a draft if its times no longer fit, or would open it before the original.
    """
    now, zone = timezone.now(), ZoneInfo(tournament.timezone)
    moved = (
        moment and (moment.astimezone(zone) + shift).astimezone(UTC)
        for moment in (old.opens_at, old.closes_at if old.has_own_close else None)
    )
    opens_at, closes_at = (moment if moment and moment > now else None for moment in moved)
    is_secret = old.draft or bool(old.opens_at and old.opens_at > now and shift < timedelta())
    fields = {
        name: getattr(old, name) for name in ("key", "title", "description", "topic", "shape", "private")
    }
    fields |= {"draft": as_draft or is_secret, "opens_at": opens_at, "closes_at": closes_at}
    question = new_question(tournament, fields)
    try:
        check_schedule(question)
    except Refusal:
        question.draft, question.opens_at = True, None
    return question
