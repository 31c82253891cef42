"""A host's accent colour, made dark or light enough to read."""

import colorsys
from typing import NamedTuple

Rgb = tuple[int, int, int]

USUAL_ACCENT = "#1f6b47"
CONTRAST = 4.6  # WCAG asks for 4.5
# Of the backgrounds in brierpatch.css, those with the least contrast.
DIMMEST_LIGHT, BRIGHTEST_DARK = (238, 237, 230), (55, 46, 23)
STEPS = 100


class Scheme(NamedTuple):
    accent: Rgb
    wash: Rgb


def scheme_of(colour: str, *, dark: bool) -> Scheme:
    """The nearest colour of that hue which stands out on every background, and a background of its own."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*(part / 255 for part in bytes.fromhex(colour[-6:])))
    wash = _rgb(hue, 0.14 if dark else 0.94, min(saturation, 0.3 if dark else 0.5))
    backgrounds = wash, BRIGHTEST_DARK if dark else DIMMEST_LIGHT
    towards = (lightness + (dark - lightness) * step / STEPS for step in range(STEPS + 1))
    shades = (_rgb(hue, each, saturation) for each in towards)
    return Scheme(next(s for s in shades if all(contrast(s, each) >= CONTRAST for each in backgrounds)), wash)


def accent_styles(colour: str) -> str:
    pairs = zip(Scheme._fields, scheme_of(colour, dark=False), scheme_of(colour, dark=True), strict=True)
    names = {"accent": "--accent", "wash": "--accent-wash"}
    rules = (
        f"{names[name]}: light-dark(#{bytes(light).hex()}, #{bytes(dark).hex()});"
        for name, light, dark in pairs
    )
    return f"html body .brierpatch {{ {' '.join(rules)} }}\n"


def contrast(one: Rgb, other: Rgb) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: Rgb) -> float:
    shares = (part / 255 for part in colour)
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _rgb(hue: float, lightness: float, saturation: float) -> Rgb:
    red, green, blue = (round(255 * part) for part in colorsys.hls_to_rgb(hue, lightness, saturation))
    return red, green, blue
