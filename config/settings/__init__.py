"""The standalone site's settings, all from the environment. docs/settings.md lists the variables."""

from .accounts import *  # noqa: F403
from .api import *  # noqa: F403
from .core import *  # noqa: F403
from .monitoring import *  # noqa: F403
from .queue import *  # noqa: F403
from .web import *  # noqa: F403
