"""The dated changes to what a table counts, made after it had shown a result."""

from dataclasses import dataclass
from datetime import datetime

from ..models import SeriesChange
from .access import SeriesAccess


@dataclass(frozen=True)
class Change:
    at: datetime
    text: str


def counted_text(best: int | None) -> str:
    if best is None:
        return "every result"
    return f"each person’s best {best} results" if best > 1 else "each person’s best result"


def change_text(change: SeriesChange) -> str:
    return f"The table now counts {counted_text(change.after)}. It had counted {counted_text(change.before)}."


def changes_seen(access: SeriesAccess) -> list[Change]:
    """Newest first. Any from before the reader's first result would tell them of a hidden one."""
    published = [(part, at) for part in access.seen if (at := part.tournament.published_at)]
    if not published:
        return []
    first = min(max(part.added_at, at) for part, at in published)
    changes = [Change(each.at, change_text(each)) for each in access.series.changes.filter(at__gte=first)]
    for part, at in published:
        if part.added_at > max(first, at):
            changes.append(Change(part.added_at, f"“{part.tournament}” was added, after its result."))
        if part.removed_at:
            changes.append(Change(part.removed_at, f"“{part.tournament}” was taken out, after its result."))
    return sorted(changes, key=lambda change: change.at)[::-1]
