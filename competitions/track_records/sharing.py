"""Sharing a track record by a link, and withdrawing it."""

from collections.abc import Collection

from django.db import transaction
from django.http import Http404

from ..core.errors import Invalid
from ..models import SharedEntry, SharedRecord, User
from ..people.names import clean_name
from .entries import linked_entrants, shareable_entrants


def shared_by(owner: User) -> SharedRecord | None:
    return SharedRecord.objects.filter(user=owner).first()


def shared_as(token: str) -> SharedRecord:
    shared = SharedRecord.objects.filter(token=token).first()
    if shared is None:
        raise Http404("No track record is shared at this address. Its owner may have withdrawn the link.")
    return shared


def linked_slugs(shared: SharedRecord) -> list[str]:
    return sorted(linked_entrants(shared).values_list("tournament__slug", flat=True))


@transaction.atomic
def share_record(owner: User, *, name: str, tournaments: Collection[str]) -> SharedRecord:
    """Link the owner's entries in these tournaments, by slug, and no others. An existing link is kept."""
    entrants = dict(shareable_entrants(owner).values_list("tournament__slug", "pk"))
    if not tournaments:
        raise Invalid("required", "Choose at least one entry to show.", item="tournaments")
    if unknown := sorted({*tournaments} - entrants.keys()):
        raise Invalid("not_an_entrant", f"You have no active entry in “{unknown[0]}”.", item="tournaments")
    # It locks the row, so that two changes at once cannot be mixed.
    shared, _ = SharedRecord.objects.update_or_create(user=owner, defaults={"name": clean_name(name)})
    shared.entries.all().delete()
    SharedEntry.objects.bulk_create(
        SharedEntry(record=shared, entrant_id=entrants[slug]) for slug in {*tournaments}
    )
    return shared


def withdraw_record(owner: User) -> None:
    """End the link for good. Sharing again makes another."""
    SharedRecord.objects.filter(user=owner).delete()
