"""Settings that suit the usual kinds of tournament. The create form starts from one."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Preset:
    title: str
    about: str
    days: int | None  # to the deadline, if it has one
    settings: dict[str, Any] = field(default_factory=dict)


PRESETS = {
    "class": Preset(
        "A class or party",
        "Anyone with your link can answer until one deadline, and their last forecast counts.",
        14,
        {"visibility": "unlisted"},
    ),
    "season": Preset(
        "A season",
        "Questions come and go for months, and being right early counts. It is listed on the front page.",
        180,
        {"timing": "early", "crowd": "closed"},
    ),
    "organisation": Preset(
        "An organisation",
        "Colleagues answer what they know, with no deadline, and then see the crowd. It is for members only.",
        None,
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
        {"format": "test_set", "team_size": 4, "finals": 2},
    ),
    "bots": Preset(
        "A bot contest",
        "Programs forecast through the API, and can win. It is listed on the front page.",
        60,
        {"bots_can_win": True, "crowd": "closed"},
    ),
}
