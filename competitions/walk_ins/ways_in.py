"""What a host shows a room: the code, its short address and a QR code of that."""

from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

import segno
from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port, validate_host
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from ..core.conf import setting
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
    def trouble(self) -> str:
        """Why phones cannot reach this address, as far as the site can tell. Empty if they can."""
        if setting("ROOM_COMMAND"):
            return "not-listening"
        if is_this_computer(self.url):
            return "this-computer"
        return "" if validate_host(self.host, settings.ALLOWED_HOSTS) else "not-allowed"

    @property
    def command(self) -> str:
        return setting("ROOM_COMMAND")

    @property
    def host(self) -> str:
        return split_domain_port(urlsplit(self.url).netloc)[0]

    @property
    def qr_svg(self) -> SafeString:
        """It fills its container, and is black on white in any theme, because some cameras read no other."""
        code = segno.make_qr(self.url, error="m")
        title = f"A QR code for {self.short_address}"
        return mark_safe(
            code.svg_inline(light="#fff", omitsize=True, svgclass="qr", lineclass=None, title=title)
        )


def is_this_computer(url: str) -> bool:
    """Whether a phone that opened this address would look for the site on itself."""
    name = urlsplit(url).hostname or ""
    try:
        return ip_address(name).is_loopback or ip_address(name).is_unspecified
    except ValueError:
        return f".{name}".endswith(".localhost")


def way_in(request: HttpRequest, tournament: Tournament) -> WayIn:
    """For hosts alone."""
    code = code_of(tournament)
    return WayIn(code, full_url(request, reverse("competitions:by_code", args=[code])))
