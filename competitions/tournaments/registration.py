from ..core.features import register_sweep
from .uploads import discard_stale_uploads

register_sweep([discard_stale_uploads])
