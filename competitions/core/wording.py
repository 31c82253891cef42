"""Stored values as people read them."""

from collections.abc import Collection
from datetime import datetime
from decimal import Decimal

from django.utils import dateformat, timezone
from django.utils.html import format_html


def moment_text(moment: datetime, clock: str = "H:i") -> str:
    """The date and time in the reader's time zone, followed by the zone's name."""
    return dateformat.format(timezone.localtime(moment), f"j M Y, {clock} T")


def money_texts(amounts: Collection[int], currency: str = "") -> dict[int, str]:
    """The text of each amount, keyed by its cents. If one needs decimals they all get them, to line up."""
    places = 2 if any(cents % 100 for cents in amounts) else 0
    return {cents: f"{Decimal(cents) / 100:,.{places}f} {currency}".strip() for cents in amounts}


def when(moment: datetime | None, clock: str = "H:i") -> str:
    if not moment:
        return ""
    return format_html(
        '<time datetime="{}">{}</time>', timezone.localtime(moment).isoformat(), moment_text(moment, clock)
    )
