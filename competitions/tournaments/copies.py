"""A new tournament with an old one's rules and questions, and none of its people or outcomes."""

from datetime import datetime

from django.db import transaction

from ..core.errors import Invalid
from ..formats.base import format_of
from ..models import Logo, Tournament, User
from ..people.host_actions import host_action
from .settings import create_tournament, settings_of

GUARDED = "Blend's least weight of outcomes is now auto, where it was 25%. That is fairer in a small field."


@transaction.atomic
def copy_tournament(
    old: Tournament, *, host: User, slug: str, title: str, closes_at: datetime | None, as_drafts: bool = False
) -> Tournament:
    if old.closes_at and closes_at is None:
        raise Invalid("close_required", "Give the copy's deadline.", item="closes_at")
    settings = settings_of(old)
    options = (
        old.installed_options | {"least_weight": "auto"} if _is_unguarded(old) else old.installed_options
    )
    settings |= {"title": title, "closes_at": closes_at, "options": options}
    new = create_tournament(host=host, slug=slug, format=old.format, **settings)
    with host_action(new, by=host, action="copy tournament") as entry:
        copied = format_of(new).copy_contents(old, as_drafts=as_drafts)
        for logo in Logo.objects.filter(tournament=old):
            Logo.objects.create(tournament=new, png=logo.png)
            new.logo_digest = old.logo_digest
            new.save(update_fields=["logo_digest"])
        entry.details = {"title": old.title, "questions": copied}
    return new


def copy_notes(old: Tournament, new: Tournament, *, as_drafts: bool) -> list[str]:
    """Sentences that tell the host what could not be copied as it was."""
    guarded = [GUARDED] if _is_unguarded(old) and old.mechanism == "blend" else []
    return guarded + format_of(new).copy_notes(old, as_drafts=as_drafts)


def _is_unguarded(tournament: Tournament) -> bool:
    """Whether Blend's least weight is 25%, the old default. Only rules that have locked should keep it."""
    return tournament.options.get("least_weight") == 0.25
