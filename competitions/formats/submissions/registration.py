from competitions.core.features import (
    register_actions,
    register_chores,
    register_personal_data,
    register_work,
)
from competitions.jobs.worker import do_waiting_work
from competitions.models import Run
from competitions.notifications.mail.notices import register_notices

from . import format  # noqa: F401 (defining the class registers it)
from .data_checks import check_data_file
from .data_pieces import discard_unwanted_pieces
from .data_uploads import discard_abandoned_uploads
from .notices import DeadlineExtended, DeadlineNear, EntriesMerged, ScoredAgain
from .personal_data import OwnSubmissions

register_actions(
    {
        "add data file": "Added a data file",
        "begin data upload": "Began to upload a data file",
        "correct public targets": "Corrected public targets, and scored every submission again",
        "delete data file": "Deleted a data file",
        "download submission": "Downloaded a submission",
        "extend deadline": "Extended a deadline that had passed",
        "open private board": "Opened the private board",
        "release targets": "Released a round of targets",
        "set solution": "Uploaded a solution",
    }
)
register_actions(
    {
        "add baseline": "Added a baseline",
        "delete baseline": "Deleted a baseline",
        "download baseline": "Downloaded a baseline",
    },
    subject="text",
)
register_personal_data(OwnSubmissions())
register_notices(DeadlineExtended(), DeadlineNear(), EntriesMerged(), ScoredAgain())
register_work({Run.Kind.DATA_FILE: lambda run: check_data_file(run, make_way=do_waiting_work)})
register_chores([discard_abandoned_uploads, discard_unwanted_pieces])
