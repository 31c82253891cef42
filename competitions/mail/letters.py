"""What each notice says to each reader."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from django.template.loader import render_to_string
from django.utils import timezone

from ..conf import setting
from ..errors import Conflict
from ..models import Entrant, Forecast, Invitation, Letter, Notice, User
from ..people.access import profile_of
from ..people.addresses import address_of, digest_of, opt_out_path
from .due import closing_questions, resolved_questions
from .outbox import KEPT_FOR

LISTED = 20  # questions named in one letter


def notice_letters(notice: Notice, entrants: Sequence[Entrant]) -> list[Letter]:
    readers = [entrant for entrant in entrants if entrant.user and _reachable(entrant.user)]
    write = {"closing": _closing, "resolved": _resolved, "result": _result, "clarified": _clarified}[
        notice.kind
    ]
    return list(write(notice, readers))


def invitation_letter(invitation: Invitation, address: str, host: User) -> Letter:
    tournament = invitation.tournament
    letter = _letter(
        "invitation",
        address,
        opt_out_path("address", digest_of(address)),
        tournament.timezone,
        tournament=tournament,
        invitation=invitation,
        inviter=profile_of(host).name,
    )
    letter.expires_at = invitation.expires_at
    return letter


def _closing(notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
    closing = closing_questions(*_span(notice), timezone.now()).filter(tournament=notice.tournament)
    questions = list(closing.only("title", "closes_at").order_by("closes_at", "number"))
    forecasts = Forecast.objects.filter(entrant__in=readers, question__in=closing)
    answered = set(forecasts.values_list("entrant", "question").distinct())
    for entrant in readers:
        if missing := [question for question in questions if (entrant.pk, question.pk) not in answered]:
            letter = _to_entrant(notice, entrant, **_listing(missing))
            letter.expires_at = missing[-1].closes_at or letter.expires_at
            yield letter


def _resolved(notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
    resolved = resolved_questions(*_span(notice)).filter(tournament=notice.tournament)
    if questions := list(resolved.select_related("resolution").defer("description")):
        for entrant in readers:
            yield _to_entrant(notice, entrant, **_listing(questions))


def _result(notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
    return (_to_entrant(notice, entrant, version=notice.version) for entrant in readers)


def _clarified(notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
    clarification = notice.clarification
    assert clarification
    forecasts = clarification.question.forecasts.filter(entrant__in=readers)
    answered = set(forecasts.values_list("entrant", flat=True))
    return (_to_entrant(notice, each, clarification=clarification) for each in readers if each.pk in answered)


def _to_entrant(notice: Notice, entrant: Entrant, **context: Any) -> Letter:
    user, tournament = entrant.user, notice.tournament
    letter = _letter(
        notice.kind,
        address_of(user),
        opt_out_path("user", entrant.user_id),
        profile_of(user).timezone or tournament.timezone,
        tournament=tournament,
        name=entrant.name,
        **context,
    )
    letter.user, letter.expires_at = user, notice.created_at + KEPT_FOR
    return letter


def _letter(template: str, address: str, opt_out: str, zone: str, **context: Any) -> Letter:
    """A template's first line is the subject."""
    site = setting("SITE_URL")
    if not site:
        raise Conflict("no_site_url", "Mail needs the site’s address for its links. Set SITE_URL.")
    context |= {"site": site, "site_name": setting("SITE_NAME"), "opt_out_url": site + opt_out}
    with timezone.override(zone):
        text = render_to_string(f"competitions/mail/{template}.txt", context)
    subject, _, body = text.strip().partition("\n")
    return Letter(address=address, subject=subject, body=body.strip() + "\n", opt_out_url=site + opt_out)


def _listing(questions: Sequence[Any]) -> dict[str, Any]:
    return {"count": len(questions), "questions": questions[:LISTED], "more": len(questions[LISTED:])}


def _span(notice: Notice) -> tuple[datetime, datetime]:
    assert notice.since and notice.through
    return notice.since, notice.through


def _reachable(user: User) -> bool:
    return user.is_active and bool(address_of(user))
