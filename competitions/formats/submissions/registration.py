from competitions.core.features import register_actions, register_personal_data
from competitions.notifications.mail.notices import register_notices

from . import format  # noqa: F401 (defining the class registers it)
from .notices import DeadlineExtended, DeadlineNear, ScoredAgain
from .personal_data import OwnSubmissions

register_actions(
    {
        "add data file": "Added a data file",
        "correct public targets": "Corrected public targets, and scored every submission again",
        "delete data file": "Deleted a data file",
        "extend deadline": "Extended a deadline that had passed",
        "open private board": "Opened the private board",
        "set solution": "Uploaded a solution",
    }
)
register_personal_data(OwnSubmissions())
register_notices(DeadlineExtended(), DeadlineNear(), ScoredAgain())
