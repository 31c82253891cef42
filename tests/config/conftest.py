from tests.competitions.conftest import forget_rate_limits, set_clock  # noqa: F401
from tests.smtp import smtp  # noqa: F401
