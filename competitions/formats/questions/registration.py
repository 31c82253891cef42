from competitions.core.features import (
    register_actions,
    register_chores,
    register_personal_data,
    register_sweep,
    register_work,
)
from competitions.models import Run
from competitions.notifications.mail.notices import register_notices
from competitions.notifications.webhooks.events import register_events

from . import format  # noqa: F401 (defining the class registers it)
from .checkpoints import note_first_checkpoints
from .crowd.moving import move_crowds
from .forecasts.unsaved_answers import discard_old_answers
from .import_runs import run_import
from .imports import discard_abandoned_imports
from .notices import Clarified, ClosingSoon, Resolved
from .personal_data import OwnForecasts
from .resolutions import resolve_hosts_only_outcomes
from .webhook_events import QuestionOpened, QuestionResolved, QuestionUnresolved

register_work({Run.Kind.CROWD: move_crowds, Run.Kind.IMPORT: run_import})
register_sweep([resolve_hosts_only_outcomes])
register_chores([note_first_checkpoints, discard_old_answers, discard_abandoned_imports])
register_actions(
    {
        "add question": "Added a question",
        "annul": "Annulled a question",
        "change question": "Changed a question",
        "clarify question": "Clarified a question",
        "close question": "Closed a question",
        "delete question": "Deleted a question",
        "hold outcome": "Recorded an outcome to take effect at the close",
        "reopen": "Reopened questions",
        "resolve": "Resolved a question",
        "undo resolution": "Undid a resolution",
    },
    subject="question",
)
register_actions(
    {
        "add questions": "Added questions",
        "hide reasoning": "Hid an entrant's reasoning",
        "import": "Imported from files",
        "show reasoning": "Showed an entrant's reasoning again",
    }
)
register_personal_data(OwnForecasts())
register_notices(ClosingSoon(), Resolved(), Clarified())
register_events(QuestionOpened(), QuestionResolved(), QuestionUnresolved())
