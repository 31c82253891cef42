"""A new tournament with an old one's rules and questions, and none of its people or outcomes."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from ..errors import Refusal
from ..models import Logo, Question, Tournament, User
from ..people.hosting import host_action
from ..questions.writing import check_schedule, new_question, store_questions
from .settings import SETTINGS, create_tournament


@transaction.atomic
def copy_tournament(
    old: Tournament, *, host: User, slug: str, title: str, closes_at: datetime | None, as_drafts: bool = False
) -> Tournament:
    settings = {name: getattr(old, name) for name in SETTINGS}
    settings |= {"title": title, "closes_at": closes_at, "options": old.installed_options}
    new = create_tournament(host=host, slug=slug, format=old.format, **settings)
    old_end = old.closes_at or old.questions.aggregate(last=Max("closes_at"))["last"]
    shift = closes_at - old_end if closes_at and old_end else timedelta()
    with host_action(new, by=host, action="copy tournament") as entry:
        questions = [_copy(question, new, shift, as_drafts) for question in old.questions.all()]
        if questions:
            store_questions(new, questions)
        for logo in Logo.objects.filter(tournament=old):
            Logo.objects.create(tournament=new, png=logo.png)
            new.logo_digest = old.logo_digest
            new.save(update_fields=["logo_digest"])
        entry.details = {"title": old.title, "questions": len(questions)}
    return new


def _copy(old: Question, tournament: Tournament, shift: timedelta, as_draft: bool) -> Question:
    """Past times are dropped. If its times no longer fit, or would open it early, it is a draft."""
    now = timezone.now()
    opens_at, closes_at = (
        moment + shift if moment and moment + shift > now else None
        for moment in (old.opens_at, old.closes_at if old.has_own_close else None)
    )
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
