from tests.competitions.conftest import forget_rate_limits, set_clock  # noqa: F401
