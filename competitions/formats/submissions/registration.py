from competitions.core.features import register_sweep

from . import format  # noqa: F401 (defining the class registers it)
from .deadline import note_every_deadline

register_sweep([note_every_deadline])
