from ..core.features import register_sweep
from .taps import discard_old_taps

register_sweep([discard_old_taps])
