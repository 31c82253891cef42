"""A tournament's logo. It is drawn afresh, so that nothing else in the host's file is ever served."""

from hashlib import sha256
from io import BytesIO

from PIL import Image, ImageOps

from ..core import limits
from ..core.errors import Invalid
from ..models import Logo, Tournament, User
from ..people.host_actions import ANY_STAGE, host_action

FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
LARGEST = (640, 256)


def set_logo(tournament: Tournament, picture: bytes | None, *, host: User) -> None:
    """Set the tournament's logo, or remove it if `picture` is None."""
    png = _redrawn(picture) if picture else b""
    with host_action(tournament, by=host, action="set logo" if png else "remove logo", stages=ANY_STAGE):
        Logo.objects.filter(tournament=tournament).delete()
        if png:
            Logo.objects.create(tournament=tournament, png=png)
        tournament.logo_digest = sha256(png).hexdigest()[:16] if png else ""
        tournament.save(update_fields=["logo_digest"])


def logo_of(tournament: Tournament) -> bytes:
    return bytes(Logo.objects.filter(tournament=tournament).values_list("png", flat=True).first() or b"")


def as_png(image: Image.Image) -> bytes:
    image.save(file := BytesIO(), "PNG")
    return file.getvalue()


def _redrawn(picture: bytes) -> bytes:
    too_large = Invalid(
        "too_large",
        f"A logo can have at most {limits.LOGO_BYTES // limits.MEGABYTE} MB and {limits.LOGO_PIXELS:,} "
        "pixels.",
        item="logo",
    )
    if len(picture) > limits.LOGO_BYTES:
        raise too_large
    try:
        with Image.open(BytesIO(picture), formats=FORMATS) as given:
            if given.width * given.height > limits.LOGO_PIXELS:
                raise Image.DecompressionBombError
            image = ImageOps.exif_transpose(given).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except Exception:  # what Pillow raises for damage differs by format and by version
        raise Invalid("bad_picture", "Give a whole PNG, JPEG, WebP or GIF picture.", item="logo") from None
    image.thumbnail(LARGEST)
    image.info = {}
    return as_png(image)
