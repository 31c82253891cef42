"""Settings that suit the usual kinds of tournament. The create form starts from one."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Preset:
    title: str
    about: str
    days: int | None  # to the deadline, if it has one
    asks: tuple[str, ...]  # the form's fields that follow the title. The rest are folded away
    settings: dict[str, Any]


PRESETS = {
    "class": Preset(
        "A class",
        "Anyone with your link can answer until one deadline, and their last forecast counts.",
        14,
        ("closes_at",),
        {"visibility": "unlisted"},
    ),
    "live": Preset(
        "A live round",
        "You show questions on a big screen, and the room answers on phones, with only a nickname.",
        None,
        (),
        {
            "visibility": "unlisted",
            "walk_ins": True,
            "mechanism": "standard",
            "missed": "neutral",
            "crowd": "closed",
            "min_coverage": 0.0,  # so that a latecomer has a place too
        },
    ),
    "yearly": Preset(
        "A yearly contest",
        "People or bots answer by one deadline, and the outcomes come in over the year. "
        "It is listed on the front page.",
        30,
        ("closes_at", "prizes", "currency", "bots_can_win"),
        {"crowd": "closed"},
    ),
    "season": Preset(
        "A season",
        "Questions come and go for months, and being right early counts. It is listed on the front page.",
        180,
        ("closes_at", "checkpoints"),
        {"timing": "early", "crowd": "closed"},
    ),
    "organisation": Preset(
        "An organisation",
        "Colleagues answer what they know, with no deadline, and then see the crowd. It is for members only.",
        None,
        ("domains", "allow_proposals"),
        {
            "visibility": "members",
            "entry": "invitation",
            "mechanism": "standard",
            "crowd": "answered",
            "allow_proposals": True,
            # A skipped question then costs what the average answer did, so joining late is no handicap.
            "missed": "field",
            "min_coverage": 0.0,
        },
    ),
    "kaggle": Preset(
        "A Kaggle-style competition",
        "Teams of up to four upload predictions for a file, and get a score at once. "
        "It is listed on the front page.",
        30,
        ("closes_at", "metric", "team_size", "daily_submissions"),
        {"format": "test_set", "team_size": 4, "finals": 2},
    ),
}
