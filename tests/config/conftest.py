from tests.competitions.conftest import forget_rate_limits, new_page, set_clock  # noqa: F401
from tests.smtp import smtp  # noqa: F401

from .providers import provider, use_provider  # noqa: F401
