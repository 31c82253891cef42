from ..core.features import register_actions, register_chores, register_personal_data, register_sweep
from .closes import note_every_close
from .personal_data import OwnUploads
from .uploads import discard_stale_uploads

register_sweep([note_every_close], first=True)
register_chores([discard_stale_uploads])
register_actions(
    {
        "change settings": "Changed the settings",
        "copy tournament": "Copied rules and questions",
        "create tournament": "Created the tournament",
        "delete tournament": "Deleted the tournament",
        "retry run": "Retried a failed run",
    }
)
register_personal_data(OwnUploads())
