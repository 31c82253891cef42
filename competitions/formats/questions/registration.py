from competitions.core.features import register_sweep, register_work
from competitions.models import Run

from . import format  # noqa: F401 (defining the class registers it)
from .checkpoints import note_first_checkpoints
from .closes import note_every_close
from .forecasts.drafts import discard_old_drafts
from .import_runs import run_import
from .imports import discard_abandoned_imports
from .live_crowd import move_crowds, queue_due_crowds
from .resolutions import resolve_hosts_only_outcomes

register_work({Run.Kind.CROWD: move_crowds, Run.Kind.IMPORT: run_import})
register_sweep(
    [
        note_every_close,  # first, because the next steps act on what has closed
        note_first_checkpoints,
        resolve_hosts_only_outcomes,
        queue_due_crowds,
        discard_old_drafts,
        discard_abandoned_imports,
    ]
)
