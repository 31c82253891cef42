"""What a host shows a room: the code, its short address and a QR code of that."""

from dataclasses import dataclass

import segno
from django.http import HttpRequest
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from ..core.http import full_url
from ..models import Tournament
from .codes import code_of


@dataclass(frozen=True)
class WayIn:
    code: str
    url: str

    @property
    def short_address(self) -> str:
        """The address as people type it."""
        return self.url.split("://", 1)[1].rstrip("/")

    @property
    def qr_svg(self) -> SafeString:
        """It fills its container, and is black on white in any theme, because some cameras read no other."""
        code = segno.make_qr(self.url, error="m")
        title = f"A QR code for {self.short_address}"
        return mark_safe(
            code.svg_inline(light="#fff", omitsize=True, svgclass="qr", lineclass=None, title=title)
        )


def way_in(request: HttpRequest, tournament: Tournament) -> WayIn:
    """For hosts alone."""
    code = code_of(tournament)
    return WayIn(code, full_url(request, reverse("competitions:by_code", args=[code])))
