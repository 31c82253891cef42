"""A new tournament with an old one's rules and questions, and none of its people or outcomes."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from ..core.errors import Invalid, Refusal
from ..formats.questions.writing import can_score, check_schedule, new_question, store_questions
from ..models import Logo, Question, Tournament, User
from ..people.host_actions import host_action
from .settings import create_tournament, settings_of

NAMED = 3
LEFT_OUT = "Left out, because the mechanism cannot score a single number"
MADE_DRAFTS = "Kept as drafts, because they would open before the originals do, or their times no longer fit"
GUARDED = "Blend's least weight of outcomes is now auto, where it was 25%. That is fairer in a small field."
LOST_CLOSES = "Closing at the deadline, because their own closes would already have passed"


@transaction.atomic
def copy_tournament(
    old: Tournament, *, host: User, slug: str, title: str, closes_at: datetime | None, as_drafts: bool = False
) -> Tournament:
    if closes_at is None:
        raise Invalid("close_required", "Give the copy's deadline.", item="closes_at")
    settings = settings_of(old)
    options = (
        old.installed_options | {"least_weight": "auto"} if _is_unguarded(old) else old.installed_options
    )
    settings |= {"title": title, "closes_at": closes_at, "options": options}
    new = create_tournament(host=host, slug=slug, format=old.format, **settings)
    old_end = old.closes_at or old.questions.aggregate(last=Max("closes_at"))["last"]
    # Python adds and subtracts times of one zone by the clock, so 23:59 stays 23:59 across daylight saving.
    zone = ZoneInfo(old.timezone)
    shift = closes_at.astimezone(zone) - old_end.astimezone(zone) if old_end else timedelta()
    with host_action(new, by=host, action="copy tournament") as entry:
        scorable = (question for question in old.questions.all() if can_score(new, question.kind))
        questions = [_copy(question, new, shift, as_drafts) for question in scorable]
        if questions:
            store_questions(new, questions)
        for logo in Logo.objects.filter(tournament=old):
            Logo.objects.create(tournament=new, png=logo.png)
            new.logo_digest = old.logo_digest
            new.save(update_fields=["logo_digest"])
        entry.details = {"title": old.title, "questions": len(questions)}
    return new


def copy_notes(old: Tournament, new: Tournament, *, as_drafts: bool) -> list[str]:
    """What could not be copied as it was."""
    copies = {question.key: question for question in new.questions.defer("description")}
    titles = defaultdict(list)
    for question in old.questions.defer("description"):
        if (copy := copies.get(question.key)) is None:
            titles[LEFT_OUT].append(question.title)
        elif copy.draft and not (question.draft or as_drafts):
            titles[MADE_DRAFTS].append(question.title)
        elif question.has_own_close and not copy.has_own_close:
            titles[LOST_CLOSES].append(question.title)
    guarded = [GUARDED] if _is_unguarded(old) and old.mechanism == "blend" else []
    return guarded + [
        f"{note}: {', '.join(f'“{title}”' for title in each[:NAMED])}"
        f"{f' and {len(each) - NAMED:,} more' if each[NAMED:] else ''}."
        for note, each in titles.items()
    ]


def _is_unguarded(tournament: Tournament) -> bool:
    """25% was once the default, and only rules that have locked should keep it."""
    return tournament.options.get("least_weight") == 0.25


def _copy(old: Question, tournament: Tournament, shift: timedelta, as_draft: bool) -> Question:
    """Past times are dropped. If its times no longer fit, or would open it early, it is a draft."""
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
