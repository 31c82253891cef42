"""A board's uncertainty, as people read it."""

import math
from typing import Any

BAR_WIDTH = 100


def figure_texts(figures: dict[str, Any]) -> dict[str, str]:
    """An entrant's figures from `BoardUncertainty.of`, as people read them."""
    if figures.get("best_rank"):
        best, worst, led = figures["best_rank"], figures["worst_rank"], figures["share_led"]
        return {
            "interval": f"{best:,}" if best == worst else f"{best:,}–{worst:,}",
            # Rounded down, so that a leader just short of a clear lead is not shown as having one.
            "led": "<0.1%" if 0 < led < 0.001 else f"{math.floor(1000 * led + 1e-9) / 1000:.1%}",
        }
    if figures.get("chance") is None:
        return {}
    chance, error = figures["chance"], figures.get("chance_error")
    # Down to the error's first digit, since later ones are noise; an exact chance gets three digits.
    digits = max(1, -math.floor(math.log10(100 * (error or chance / 100 or 1))))
    return {"chance": f"{chance:.{digits}%}", "error": f"± {error:.{digits}%}" if error else ""}


def blind_chance(ranked: int) -> str:
    return figure_texts({"chance": 1 / max(ranked, 1)})["chance"]


def interval_bar(rank: int, figures: dict[str, Any], ranked: int) -> dict[str, str]:
    """Where the interval lies in the field, on a log scale so that the top ranks have room."""
    places = {"start": figures["best_rank"], "end": figures["worst_rank"], "rank": rank}
    return {key: f"{BAR_WIDTH * math.log(place, max(ranked, 2)):.0f}" for key, place in places.items()}
