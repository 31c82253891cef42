"""The picture that a chat or a feed shows for a tournament's link. It names nobody, since others keep it."""

import unicodedata
from functools import cache, lru_cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

from django.utils import timezone
from PIL import Image, ImageDraw, ImageFont

from ..core.conf import setting
from ..core.wording import moment_text, money_texts
from ..formats.base import format_of, pages_of
from ..models import Tournament
from ..tables.problems import counted
from ..tournaments.listing import with_counts
from .colours import USUAL_ACCENT, scheme_of
from .logos import as_png, logo_of

WIDTH, HEIGHT, MARGIN = 1200, 630, 72
TITLE_LINES = 3
INK = (28, 36, 32)


def preview_lines(tournament: Tournament) -> tuple[str, str]:
    """Two lines for the picture, on the tournament's size and its state. Neither tells anything secret."""
    counts = with_counts(Tournament.objects.filter(pk=tournament.pk))
    entrants, questions = counts.values_list("entrant_count", "question_count").get()  # type: ignore[misc]
    facts = [counted(entrants, "entrant"), format_of(tournament).size_text(questions)]
    if total := sum(tournament.prizes):
        facts.append(f"{money_texts([total], tournament.currency)[total]} in prizes")
    state = "Forecasting has ended" if tournament.is_past_deadline else "A forecasting tournament"
    state = pages_of(tournament).words.reword(state)
    if tournament.published_at:
        state = "The result is out"
    elif tournament.closes_at and not tournament.is_past_deadline:
        with timezone.override(tournament.timezone):
            state = f"Open until {moment_text(tournament.closes_at)}"
    return " · ".join(facts), state + " · simulated data" * tournament.simulated


def preview_picture(tournament: Tournament) -> bytes:
    logo = logo_of(tournament) if tournament.logo_digest else b""
    accent = tournament.accent or USUAL_ACCENT
    return _drawn(tournament.title, *preview_lines(tournament), setting("SITE_NAME"), accent, logo)


@lru_cache(maxsize=64)
def _drawn(title: str, facts: str, state: str, site: str, colour: str, logo: bytes) -> bytes:
    accent, wash = scheme_of(colour, dark=False)
    image = Image.new("RGB", (WIDTH, HEIGHT), wash)
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, HEIGHT - 110, WIDTH, HEIGHT), accent)
    if logo:
        mark = Image.open(BytesIO(logo))
        mark.thumbnail((360, 100))
        image.paste(mark, (MARGIN, 44), mark)
    else:
        draw.text((MARGIN, 70), _lines(site, _font(36), 1), accent, _font(36))
    heading = _lines(title, _font(64, "-Bold"), TITLE_LINES) or "Forecasting tournament"
    draw.multiline_text((MARGIN, 170), heading, INK, _font(64, "-Bold"), spacing=16)
    draw.text((MARGIN, 440), _lines(facts, _font(36), 1), INK, _font(36))
    draw.text((MARGIN, HEIGHT - 76), _lines(state, _font(36), 1), "white", _font(36))
    return as_png(image)


def _lines(text: str, font: ImageFont.FreeTypeFont, most: int) -> str:
    """The text, wrapped to fit the picture.

    Empty if it cannot be drawn properly, since the page's tags carry it as text anyway.
    """
    text = " ".join(text.split())
    if any(letter.isalpha() and not _can_draw(letter) for letter in text):
        return ""
    rest, lines = "".join(filter(_can_draw, text)).strip(), list[str]()
    while rest and len(lines) < most:
        fits = max(
            n for n in range(1, len(rest) + 1) if n == 1 or font.getlength(rest[:n]) < WIDTH - 3 * MARGIN
        )
        end = fits if fits == len(rest) or " " not in rest[: fits + 1] else rest.rindex(" ", 0, fits + 1)
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return "\n".join(lines) + "…" * bool(rest)


@lru_cache(maxsize=4096)
def _can_draw(letter: str) -> bool:
    """Whether the font has this letter, and it does not run from right to left."""
    shape, missing = (bytes(_font(36).getmask(each)) for each in (letter, "\U0010ffff"))
    return shape != missing and unicodedata.bidirectional(letter) not in ("R", "AL")


@cache
def _font(size: int, weight: str = "") -> ImageFont.FreeTypeFont:
    """The font that Matplotlib ships, loaded by its path because importing Matplotlib is slow."""
    package = find_spec("matplotlib")
    assert package and package.origin
    path = Path(package.origin).parent / f"mpl-data/fonts/ttf/DejaVuSans{weight}.ttf"
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
