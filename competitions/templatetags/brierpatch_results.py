from datetime import datetime
from decimal import Decimal

from django import template
from django.utils import dateformat, timezone
from django.utils.html import format_html

register = template.Library()


@register.filter
def chance(share: float, figures: int = 3) -> str:
    """To significant figures, since in a large field every chance is small."""
    return f"{Decimal(f'{100 * share:.{figures}g}'):f}%" if share >= 1e-8 else "under 0.000001%"


@register.filter
def points(distance: float) -> str:
    """A distance between forecasts, in points of probability."""
    return f"{100 * distance:.1f}"


@register.filter
def to_the_second(moment: datetime) -> str:
    local = timezone.localtime(moment)
    text = dateformat.format(local, "j M Y, H:i:s T")
    return format_html('<time datetime="{}">{}</time>', local.isoformat(), text)
